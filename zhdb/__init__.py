"""A word and character statistics database for Chinese text."""

from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.rows import IngestError

__all__ = ["Corpus", "IngestError", "ZhdbError"]
__version__ = "0.1.0"

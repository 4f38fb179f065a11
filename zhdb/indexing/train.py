"""`train`: fit the trained segmenter, make it the store's, and recount."""

from collections.abc import Sequence
from dataclasses import replace

from zhdb.indexing.writer import Writer
from zhdb.rows import Trained
from zhdb.segment.evaluation import Sentence
from zhdb.segment.trained import segmenter
from zhdb.store.compiled import save_trained


def train(writer: Writer, sentences: Sequence[Sentence]) -> Trained:
    writer.progress("Training", 0)
    writer.tables = writer.tables._replace(trained=segmenter.train(writer.tables, sentences))
    save_trained(writer.connection, writer.tables.trained)
    old = writer.state.settings
    settings = replace(old, segmenter="trained")
    if old.is_presegmented:  # the same tokens would have other boundaries
        writer.rebuild(settings)
    else:
        writer.state = replace(writer.state, settings=settings)
        writer.recount(writer.analyzer().analyse)
    return Trained(len(sentences), sum(len(sentence.words) for sentence in sentences))

"""Rebuild every fitted file: build.py FOLDER_OF_NOVELS"""

import sys
from pathlib import Path

import names
import pairs
import rates

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    pairs.build(folder)
    rates.build(folder)
    names.build_contexts(folder)
    names.build_classifier(folder)

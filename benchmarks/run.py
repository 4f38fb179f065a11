"""zhdb and its peers, side by side on a folder of novels."""

import argparse
import json
import math
import platform
import re
import shutil
import sqlite3
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import counting
import inputs
import models
import psutil
import rjieba
import searches
import service
from peers import read
from timing import Job, Timing, alternate, alternate_calls, compare, run

from zhdb import Corpus

PYTHON = sys.executable
PEERS = [PYTHON, Path(__file__).with_name("peers.py")]
PARTS = (
    "ingest",
    "segment",
    "questions",
    "searches",
    "models",
    "service",
    "counting",
    "edits",
    "scale",
    "commands",
    "shapes",
    "documents",
)


def zhdb(store: Path, *arguments: object, starting_from: Path | None = None) -> Job:
    command = [PYTHON, "-m", "zhdb", *arguments, "--db", store]
    return Job(command, lambda: starting_from and shutil.copy(starting_from, store))


class Benchmark:
    def __init__(self, corpus: Path, work: Path, repeats: int) -> None:
        self.corpus, self.work, self.repeats = corpus, work, repeats
        self.files = sorted(corpus.glob("*.txt"))
        self.novel = max(self.files, key=lambda file: file.stat().st_size)
        self.scratch = work / "scratch.sqlite"
        self.sentence = self.written("sentence.txt", "他们离开了华山。\n")
        self.empty, self.classic = work / "empty.sqlite", work / "classic.sqlite"
        Corpus(self.empty).init()
        Corpus(self.classic).init(preset="classic")
        self.jieba = Job([PYTHON, "-m", "jieba", self.sentence])
        for warm_up in (self.jieba, zhdb(self.empty, "segment", "山")):
            run(warm_up)

    def written(self, name: str, text: str) -> Path:
        (self.work / name).write_text(text, "utf-8")
        return self.work / name

    def filled(self, name: str, folder: Path) -> Path:
        Corpus(shutil.copy(self.empty, self.work / name)).ingest(folder)
        return self.work / name

    def ingesting(self, path: Path, store: Path | None = None) -> Job:
        return zhdb(self.scratch, "ingest", path, starting_from=store or self.empty)

    @cached_property
    def store(self) -> Path:
        return self.filled("store.sqlite", self.corpus)

    @cached_property
    def tenfold(self) -> Path:
        return inputs.grow(self.files, 10, self.work / "tenfold")

    @cached_property
    def tenfold_store(self) -> Path:
        return self.filled("tenfold.sqlite", self.tenfold)

    def ingest(self) -> None:
        output = self.work / "peer"
        jobs = {
            f"{kind} peer": Job([*PEERS, kind, output, *self.files], lambda: output.unlink(True))
            for kind in ("nltk", "sqlite", "duckdb")
        }
        jobs |= {
            "default ingest": self.ingesting(self.corpus),
            "classic ingest": self.ingesting(self.corpus, self.classic),
            "entropy --held-out": zhdb(self.store, "entropy", "--held-out"),
        }
        timings = alternate(jobs, self.repeats)
        for peer, most in (("nltk", 1 / 6), ("sqlite", 1 / 2.2), ("duckdb", 1 / 1.2)):
            compare(timings, "classic ingest", f"{peer} peer", most)
            self.require_same_answer(peer, timings[f"{peer} peer"])
        compare(timings, "default ingest", "classic ingest", 1.3)
        compare(timings, "entropy --held-out", "sqlite peer", 1)
        for name, store in (("classic", self.scratch), ("default", self.store)):
            chars = sum(book.chars for book in Corpus(store).books())
            size = store.stat().st_size - self.empty.stat().st_size
            print(f"  -> {name} store: {size / chars:.0f} MB for each million characters")
        init = Job(zhdb(self.scratch, "init").command, self.scratch.unlink)
        compare(
            alternate({"init": init, "jieba": self.jieba}, 2 * self.repeats), "init", "jieba", 3
        )

    def require_same_answer(self, peer: str, timing: Timing) -> None:
        rows = {(row.unit, row.n): row for row in Corpus(self.scratch).entropy()}
        for unit, n, *theirs in map(json.loads, timing.output.splitlines()):
            ours = rows[unit, n].tokens, rows[unit, n].types, rows[unit, n].joint
            # rjieba's words differ from jieba's in a few places.
            tolerance = 0.005 if unit == "word" and peer != "nltk" else 1e-10
            if not all(
                math.isclose(a, b, rel_tol=tolerance) for a, b in zip(ours, theirs, strict=True)
            ):
                raise SystemExit(f"{peer} disagrees on {unit} {n}-grams: {theirs}, not {ours}")

    def segment(self) -> None:
        segmenter, book = Corpus(self.empty).segmenter("jieba"), read(self.novel)
        cut = segmenter.cut
        sentences = re.findall("[^。！？]+.?", book)
        calls = {
            "cut, a book": lambda: cut(book),
            "rjieba, a book": lambda: rjieba.cut(book),
            "cut, by sentence": lambda: list(map(cut, sentences)),
            "cut_many": lambda: segmenter.cut_many(sentences),
            "rjieba, by sentence": lambda: list(map(rjieba.cut, sentences)),
        }
        timings = alternate_calls(calls, 5 * self.repeats)
        compare(timings, "cut, a book", "rjieba, a book", 0.5)
        compare(timings, "cut_many", "rjieba, by sentence", 0.5)
        jobs = {
            "segment": zhdb(self.store, "segment", "--file", self.sentence),
            "jieba": self.jieba,
        }
        compare(alternate(jobs, 3 * self.repeats), "segment", "jieba", 1.5)
        large = inputs.join(sorted(self.tenfold.iterdir()), 250, self.work / "large.txt")
        jobs = {
            "segment 250 MB": zhdb(self.store, "segment", "--file", large),
            "segment 250 MB, jieba": zhdb(
                self.store, "segment", "--file", large, "--segmenter", "jieba"
            ),
            "rjieba 250 MB": Job([*PEERS, "segment", "-", large]),
        }
        timings = alternate(jobs, self.repeats)
        for name in ("segment 250 MB", "segment 250 MB, jieba"):
            compare(timings, name, "rjieba 250 MB", 0.5)

    def questions(self) -> None:
        rare = Corpus(self.store).top(limit=5000)[-1].ngram
        quick = ("entropy", "top", "books")
        sought = [f"{verb} {word}" for verb in ("kwic", "collocations") for word in ("的", rare)]
        jobs = {"imports": Job([PYTHON, "-c", "import sqlalchemy, typer, numpy"])}
        jobs |= {command: zhdb(self.store, *command.split()) for command in (*quick, *sought)}
        jobs["sql"] = zhdb(self.store, "sql", f"SELECT * FROM word_2grams WHERE w1 = '{rare}'")
        jobs["keywords"] = zhdb(self.store, "keywords", self.novel.stem)
        timings = alternate(jobs, 3 * self.repeats)
        for name in (*quick, "sql"):
            compare(timings, name, "imports", 1.5)
        for name in (*sought, "keywords"):
            compare(timings, name, "books", 1.5)

    def searches(self) -> None:
        asked = {
            "CQL": ["kwic", "--cql", searches.GAP],
            "collocations": ["collocations", searches.NODE],
            "freq": ["freq", searches.NODE, "--by", "book"],
            "compare": ["compare"],
        }
        jobs = {name: zhdb(self.store, *command) for name, command in asked.items()}
        timings = alternate(jobs | {"books": zhdb(self.store, "books")}, 3 * self.repeats)
        for name in asked:
            compare(timings, name, "books", 3)
        for store in (self.store, self.tenfold_store):
            print(store.stem)
            searches.in_process(store, self.repeats)

    def models(self) -> None:
        arpa, corpus = self.work / "model.arpa", Corpus(self.store)
        for unit in ("char", "word"):
            ours = zhdb(self.store, "lm", arpa, "--unit", unit, "--order", 5)
            models.building(corpus, unit, ours, self.work, self.repeats)
            models.scoring(corpus, unit, arpa, self.files, self.repeats)
        asked: dict[str, list[object]] = {
            "held out": ["entropy", "--held-out"],
            "held out, to order 5": ["entropy", "--held-out", "--max-order", 5],
            "bound": ["entropy", "--bound"],
            "report": ["report", self.work / "report.html"],
        }
        sizes = {"1x": self.store, "10x": self.tenfold_store}
        jobs = {f"{n} {size}": zhdb(sizes[size], *asked[n]) for size in sizes for n in asked}
        timings = alternate(jobs, self.repeats)
        compare(timings, "bound 1x", "held out, to order 5 1x", 3)
        for name in ("held out", "report"):
            compare(timings, f"{name} 10x", f"{name} 1x", 12)

    def service(self) -> None:
        service.against_commands(self.store, self.repeats)
        service.against_datasette(self.store)
        service.during_writes(Path(shutil.copy(self.store, self.scratch)), self.tenfold)

    def counting(self) -> None:
        output, out = self.work / "peer", self.work / "counts"
        for folder, repeats in ((self.corpus, self.repeats), (self.tenfold, 1)):
            peer = Job(
                [*PEERS, "duckdb", output, *folder.glob("*.txt")], lambda: output.unlink(True)
            )
            timings = alternate(
                {"count": counting.count(folder, out), "duckdb peer": peer}, repeats
            )
            compare(timings, "count", "duckdb peer", 0.5)
        counting.on_workers(self.tenfold, out)

    def edits(self) -> None:
        chapter = self.written("chapter.txt", read(min(self.tenfold.iterdir()))[:5000])
        word = Corpus(self.store).discover(self.novel.stem, limit=1)[0].word
        jobs = {
            "segment": zhdb(self.store, "segment", "--file", self.sentence),
            "add a chapter": self.ingesting(chapter, self.store),
            "dict add": zhdb(self.scratch, "dict", "add", word, starting_from=self.store),
            "first ingest": self.ingesting(self.corpus),
        }
        timings = alternate(jobs, self.repeats)
        compare(timings, "add a chapter", "segment", 1.5)
        compare(timings, "dict add", "first ingest", 0.5)

    def scale(self) -> None:
        new = next(inputs.grow([self.novel], 1, self.work / "new", seed=2).iterdir())
        new = new.rename(new.with_stem("new"))
        jobs: dict[str, Job] = {}
        sizes = {"1x": (self.corpus, self.store), "10x": (self.tenfold, self.tenfold_store)}
        for size, (folder, store) in sizes.items():
            jobs |= {
                f"ingest {size}": self.ingesting(folder),
                f"add a novel {size}": self.ingesting(new, store),
                f"remove a novel {size}": zhdb(self.scratch, "remove", new.stem),
                **{f"{verb} {size}": zhdb(store, verb) for verb in ("entropy", "top")},
            }
        timings = alternate(jobs, self.repeats)
        targets = {
            "ingest": 13,
            "add a novel": 2.5,
            "remove a novel": 2.5,
            "entropy": 1.2,
            "top": 1.2,
        }
        for name, most in targets.items():
            compare(timings, f"{name} 10x", f"{name} 1x", most)

    def commands(self) -> None:
        words = self.written("words.txt", "".join(f"{chr(0x4E00 + n)}氏 20\n" for n in range(1000)))
        for size, store in (("1x", self.store), ("10x", self.tenfold_store)):
            asked = (
                *(["check"], ["discover"], ["entropy", "--by-book"]),
                *(["top", "-n", "5"], ["kwic", "的"], ["collocations", "的"]),
                ["keywords", Corpus(store).books()[0].name],
                *(["freq", "的", "--by", "book"], ["kwic", "把.*了", "--regex"], ["compare"]),
                *(["documents"], ["fields"], ["top", "--by", "book"], ["lm", self.work / "a.arpa"]),
                ["score", self.sentence],
                ["export", self.work / "export", "--format", "parquet"],
            )
            changing = (["rebuild"], ["dict", "import", words])
            jobs = {
                f"{' '.join(a for a in command if isinstance(a, str))} {size}": job
                for command, job in (
                    *((command, zhdb(store, *command)) for command in asked),
                    *((c, zhdb(self.scratch, *c, starting_from=store)) for c in changing),
                )
            }
            alternate(jobs, 1)

    def shapes(self) -> None:
        shapes = {
            "5,000 small files": inputs.shred(self.files, 5000, self.work / "small"),
            "one 200 MB file": inputs.join(
                sorted(self.tenfold.iterdir()), 200, self.work / "one.txt"
            ),
            "traditional script": inputs.in_traditional_script(
                self.files, self.work / "traditional"
            ),
            "Latin letters": inputs.in_latin_letters(self.files, self.work / "latin"),
        }
        alternate({f"ingest {name}": self.ingesting(path) for name, path in shapes.items()}, 1)

    def documents(self) -> None:
        table = inputs.as_records(self.files, 100_000, self.work / "short.csv")
        small = inputs.shred(self.files, 5000, self.work / "pieces")
        jobs = {
            "100,000 records": self.ingesting(table),
            "as one book": self.ingesting(table.with_suffix(".txt")),
            "5,000 files joined": zhdb(
                self.scratch, "ingest", small, "--name", "all", starting_from=self.empty
            ),
            "5,000 books": self.ingesting(small),
            "the novels": self.ingesting(self.corpus),
        }
        timings = alternate(jobs, self.repeats)
        compare(timings, "100,000 records", "as one book", 2)
        for name in ("5,000 files joined", "5,000 books"):
            compare(timings, name, "the novels", 2)
        million = inputs.as_records(self.files, 1_000_000, self.work / "million.csv")
        alternate({"1,000,000 records": self.ingesting(million)}, 1)
        asked = ("top", "keywords", "kwic 的")
        jobs = {c: zhdb(self.scratch, *c.split(), "--where", "shelf = 7") for c in asked}
        timings = alternate(jobs | {"books": zhdb(self.scratch, "books")}, 3 * self.repeats)
        for name in asked:
            compare(timings, name, "books", 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .txt novels")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{platform.platform()}, {psutil.cpu_count()} cores, {versions}")
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(arguments.corpus, Path(work), arguments.repeats)
        for part in arguments.only:
            print(f"\n{part}")
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()

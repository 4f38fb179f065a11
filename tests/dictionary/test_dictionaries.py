"""Dictionary files, and what an edit does to segmenting and to the counts."""

import random

import pytest
from helpers import ALL_VIEWS, TINY, counts_in, dump, query

from zhdb import ZhdbError
from zhdb.formats.word_list_lines import parse_line
from zhdb.formats.word_lists import parse_dictionary, read_dictionary

SAME = [("令狐冲", 1234, None), ("任盈盈", 50, None)]


@pytest.mark.parametrize(
    "saved",
    [
        "令狐冲 1234\n任盈盈 50",
        "\ufeff令狐冲 1234\r\n任盈盈 50\r\n",
        "令狐冲 1234\n任盈盈 50".encode("gbk"),
        "令狐冲\t1234\r\n任盈盈\t50".encode("utf-16"),
        "令狐冲 \t 1234\n任盈盈 \t 50",
        "令狐冲\u30001234  \n  任盈盈   ５０",
        "令狐冲,1234\n任盈盈,50",
        "令狐冲，1234\n任盈盈，50",
        "令狐冲,1234\n任盈盈,50\n合计,1284",
        "```\n令狐冲 1234\n任盈盈 50\n```",
        "令狐冲;1234;\n;;\n任盈盈;50;",
        "# names\n\n令狐冲 1,234\n\n  # more\n任盈盈 50\n\n",
        '"令狐冲","1,234"\n"任盈盈","50"',
        "令狐冲,1,234\n任盈盈,50.0",
        "令狐冲\t1.234E+03\n任盈盈\t50",
        "word,frequency\n令狐冲,1234\n任盈盈,50",
        "词语 词频\n令狐冲 1234\n任盈盈 50",
        "My names,\n,\nFreq,Word\n1234,令狐冲\n50,任盈盈",
        ",word,count,note\n0,令狐冲,1234,hero\n1,任盈盈,50,",
        "名字,出现次数\n令狐冲,1234\n任盈盈,50",
        "# Rime\n---\nname: x\n...\n"
        "令狐冲\tling hu chong\t1200\n令狐冲\tl h c\t34\n任盈盈\tr y y\t50",
    ],
)
def test_the_same_entries_however_they_are_saved(write, saved):
    assert read_dictionary(write("dict.txt", saved)) == SAME


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("任盈盈 50".encode("gbk"), [("任盈盈", 50, None)]),
        ("东方不败", [("东方不败", None, None)]),
        ("凱特琳 nz", [("凱特琳", None, "nz")]),
        ("李小福 2 nr", [("李小福", 2, "nr")]),
        ("中国\t727787725\tN,ADJ,", [("中国", 727787725, "N,ADJ")]),
        ("Harry Potter 20", [("Harry Potter", 20, None)]),
        ("Harry Potter", [("Harry Potter", None, None)]),
        ("Edu Trust认证 2000", [("Edu Trust认证", 2000, None)]),
        ("C++\nC#\n阿Ｑ", [("C++", None, None), ("C#", None, None), ("阿Q", None, None)]),
        ("一山，二虎", [("一山，二虎", None, None)]),
        ("渡輪 渡轮 [du4 lun2] /a ferry, of 1 deck/", [("渡輪", None, None), ("渡轮", None, None)]),
    ],
)
def test_kinds_of_line(write, line, entries):
    assert read_dictionary(write("dict.txt", line)) == entries


@pytest.mark.parametrize(
    "line",
    [
        *(
            "江湖 很多",
            "江湖 -5",
            "江湖 1.5",
            "江湖 1.234",
            "江湖 12 n 多",
            "江湖 12x",
            "江湖,很多",
        ),
        *(
            "江湖\t1\t234",
            "江湖 12 34",
            "江\x07湖 5",
            "江\ufffd湖",
            "江" * 101,
            "江湖 " + "9" * 5000,
        ),
        *("江湖 1000000000001", ",12", "12,nr", '"江湖', "江湖\tNaN\tn"),
    ],
    ids=lambda line: repr(line[:20]),
)
def test_a_bad_line_is_refused_by_number_and_nothing_is_imported(make, write, line):
    corpus = make("江湖夜雨")
    before = dump(corpus, ALL_VIEWS)
    with pytest.raises(ZhdbError, match=r"dict\.txt: line 3 .*Nothing was imported"):
        corpus.dictionary.import_file(write("dict.txt", f"夜雨 10\n\n{line}\n"))
    assert dump(corpus, ALL_VIEWS) == before


def test_arbitrary_input_gives_entries_or_a_refusal(write):
    rng = random.Random(0)
    pieces = [
        *'江湖a1,;，\t \n"#[]/.-\0',
        "...\n",
        "name: x\n",
        "word",
        "freq",
        "1,234",
        "1e9",
        "²",
    ]
    read = 0
    for number in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 14)))
        try:
            if number % 10:
                entries = parse_dictionary(text)
            else:
                entries = read_dictionary(
                    write("dict.txt", rng.randbytes(2) + text.encode("gb18030"))
                )
        except ZhdbError:
            continue
        read += 1
        assert all(word and word == word.strip() and "\n" not in word for word, *_ in entries)
    assert 300 < read < 2700


@pytest.mark.parametrize("segmenter", ["adaptive", "jieba", "maxprob"])
def test_imported_words_stay_whole(make, write, segmenter):
    corpus = make(segmenter=segmenter)
    corpus.dictionary.import_file(write("d.txt", "他的\n来了 1\n东方 4000\n不败 4000\n东方不败\n"))
    for word in ("他的", "来了", "东方不败"):
        assert corpus.segment(word) == [word]


def test_too_low_a_frequency_is_raised_and_said(make, cli):
    corpus = make(tiny=False)
    result = cli("dict", "add", "江湖", "1")
    (entry,) = corpus.dictionary.show("江湖")
    assert entry.frequency > 1
    assert f"frequency {entry.frequency} (1 would not keep it whole)" in result.out
    assert corpus.segment("江湖", "maxprob") == corpus.segment("江湖") == ["江湖"]


@pytest.mark.parametrize("segmenter", ["adaptive", "jieba"])
def test_an_added_word_recounts_the_books(make, segmenter):
    corpus = make("李志军代表大家", tiny=False, segmenter=segmenter)
    assert corpus.dictionary.add("李志军").corpus_count == 1
    assert counts_in(corpus, "word_3grams") == {("李志军", "代表", "大家"): 1}


def test_a_second_import_changes_nothing(make, write):
    corpus = make("江湖夜雨他的来了")
    path = write("d.txt", "夜雨 900 n\n他的 1\n来了\n江湖 70\n")
    first = corpus.dictionary.import_file(path)
    assert (first.added, first.changed, first.raised) == (3, 1, 1)
    before = corpus.path.read_bytes()
    second = corpus.dictionary.import_file(path)
    assert (second.added, second.changed) == (0, 0)
    assert corpus.path.read_bytes() == before


def test_a_list_on_another_scale_is_scaled_and_only_fills_gaps(make, write):
    corpus = make()
    listed = {word: 5000 * frequency for word, frequency in TINY.items()} | {"夜雨": 5000 * 12}
    path = write("d.txt", "".join(f"{word}\t{frequency}\n" for word, frequency in listed.items()))
    assert corpus.dictionary.import_file(path).scale == pytest.approx(1 / 5000, rel=0.01)
    assert dict(query(corpus, "SELECT word, frequency FROM dictionary")) == TINY | {"夜雨": 12}
    assert corpus.dictionary.import_file(path).added == 0


def test_replace_makes_the_file_the_whole_dictionary(make, write):
    corpus = make("江湖夜雨", segmenter="maxmatch")
    corpus.dictionary.import_file(write("d.txt", "湖夜\n"), replace=True)
    assert counts_in(corpus, "word_3grams") == {("江", "湖夜", "雨"): 1}
    corpus.dictionary.remove("湖夜")
    assert corpus.segment("江湖夜雨") == list("江湖夜雨")
    assert corpus.check() == []


def test_jieba_reads_an_export(make, write, jieba_with, cli):
    corpus = make()
    corpus.dictionary.import_file(write("d.txt", "Harry Potter 20\n夜雨\t30\tN,ADJ,\n"))
    corpus.dictionary.export("out.txt")
    tokenizer = jieba_with(write("base.txt", "一 1\n"))
    tokenizer.load_userdict("out.txt")
    expected = TINY | {"Harry Potter": 20, "夜雨": 30}
    assert {word: tokenizer.FREQ[word] for word in expected} == expected
    assert cli("dict", "export", "--source", "user").out == "Harry Potter 20\n夜雨 30 n\n"


@pytest.mark.parametrize("arguments", [("add", " "), ("add", "江" * 101), ("remove", "没有这个词")])
def test_a_bad_edit_is_refused(make, cli, arguments):
    make()
    result = cli("dict", *arguments)
    assert result.status == 1
    assert result.err.startswith("Error: ")


RIME = "# Rime\n---\nname: x\n{}\n...\n{}"


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("華山 华山 [[hua4shan1]] /Mt Hua/", {"華山": None, "华山": None}),
        (RIME.format("", "华山\thua shan\t450.5\n江湖\tj h\t30%"), {"华山": 451, "江湖": None}),
        (RIME.format("columns: [code, text, weight]", "hs\t华山\t7"), {"华山": 7}),
        (
            RIME.format("columns:\n  - text\n  - weight", "山不在高,有仙则名\t2"),
            {"山不在高,有仙则名": 2},
        ),
        (RIME.format("", '"\tyin\t1\n\u3000\tkong\t1\n# no comment\n#\tjing'), {'"': 1, "#": None}),
        (RIME.format("import_tables: [more/y]", "华山\th s\t1"), {"华山": 3, "江湖": None}),
        *(
            (text, dict.fromkeys(["令狐冲", "任盈盈", "岳不群"]))
            for text in (
                *("令狐冲、任盈盈、岳不群", "令狐冲，任盈盈，岳不群", "令狐冲 任盈盈 岳不群"),
                *("令狐冲,任盈盈,岳不群", '["令狐冲", "任盈盈", "岳不群"]'),
            )
        ),
    ],
)
def test_more_kinds_of_list(write, text, entries):
    write("more/y.dict.yaml", RIME.format("", "华山\thua shan\t2\n江湖"))
    assert {word: n for word, n, _ in read_dictionary(write("x.dict.yaml", text))} == entries


def test_a_missing_rime_table_is_named(write):
    with pytest.raises(ZhdbError, match="imports the table lost"):
        read_dictionary(write("x.dict.yaml", RIME.format("import_tables: [lost]", "山")))


def test_a_slip_in_a_long_list_is_mended_and_said(make, cli, write):
    make()
    lines = [f"菜{chr(0x4E00 + n)}\t{n + 1}" for n in range(200)]
    result = cli(
        "dict", "import", write("food.txt", "\n".join([*lines[:38], "丁香\t125s", *lines[38:]]))
    )
    assert "Read 201 words" in result.out
    assert "Line 39 has '125s' for 丁香. It was read as 125." in result.err


@pytest.mark.parametrize(
    "text", ["的,了,是", "的 100\n了\t5\n是,3", '["的","了", "是"]', "的、了 是\n,\n0"]
)
def test_stop_words_however_they_are_listed(make, write, text):
    corpus = make("的，了，是，山，100")
    assert {row.ngram for row in corpus.top(stopwords=write("stop.txt", text))} == {"山", "100"}


@pytest.mark.parametrize(
    ("name", "start"),
    [("x.csv", "\ufeffword,frequency"), ("x.tsv", "\ufeffword\t"), ("x.dict.yaml", "---\nname: x")],
)
def test_an_export_has_the_format_that_its_name_says(make, tmp_path, name, start):
    corpus = make()
    for word in ("=夜雨", "一山,二虎"):
        corpus.dictionary.add(word, 5000)
    corpus.dictionary.export(name)
    assert (tmp_path / name).read_text("utf-8").startswith(start)
    assert {word: n for word, n, _ in read_dictionary(tmp_path / name)} == TINY | {
        "=夜雨": 5000,
        "一山,二虎": 5000,
    }


def test_a_string_of_the_books_can_be_barred_before_it_is_a_word(examples):
    before = examples.top(limit=None)
    examples.dictionary.remove("本账")
    assert examples.top(limit=None) == before


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_the_quick_way_to_read_a_usual_line_agrees_with_the_full_one(gap):
    for fields in (["江湖"], ["江湖", "007"], ["江湖", "0", "nr"], ["一" * 100, "9" * 12, "n"]):
        assert parse_dictionary(gap.join(fields)) == list(parse_line(gap.join(fields), []))

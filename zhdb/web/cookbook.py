"""The queries that the SQL page offers. docs/sql.md explains their like."""

from typing import NamedTuple


class Recipe(NamedTuple):
    chinese: str
    english: str
    query: str  # {word} stands for a common word of the corpus, in quotes


RECIPES = (
    Recipe(
        "一个词后面跟什么",
        "What follows a word",
        "SELECT w2, count, round(1.0 * count / sum(count) OVER (), 3) AS p\n"
        "FROM word_2grams WHERE w1 = {word} ORDER BY count DESC",
    ),
    Recipe(
        "谁说话最多",
        "Who speaks most",
        "SELECT w1, sum(count) AS speeches FROM word_2grams\n"
        "WHERE w2 IN ('道', '说道', '问道') GROUP BY w1 ORDER BY speeches DESC",
    ),
    Recipe(
        "一个词在各书中的频率",
        "A word across the books",
        "SELECT book, count, round(1e6 * count / words) AS per_million\n"
        "FROM book_words JOIN books ON name = book WHERE word = {word} ORDER BY per_million DESC",
    ),
    Recipe(
        "最常见的三字组",
        "The commonest character trigrams",
        "SELECT c1 || c2 || c3 AS trigram, count FROM char_3grams\n"
        "WHERE count >= 16 ORDER BY count DESC",
    ),
    Recipe(
        "只见于一部书的词",
        "Words that only one book uses",
        "SELECT min(book) AS book, word, sum(count) AS uses FROM book_words\n"
        "GROUP BY word HAVING count(*) = 1 ORDER BY uses DESC",
    ),
    Recipe(
        "各书的词汇量",
        "Each book's vocabulary",
        "SELECT book, count(*) AS types, sum(count = 1) AS seen_once FROM book_words GROUP BY book",
    ),
    Recipe(
        "含某字的词",
        "The words that hold a character",
        "SELECT w1, count FROM word_1grams WHERE instr(w1, '心') ORDER BY count DESC",
    ),
    Recipe(
        "最常用的动词",
        "The most used verbs",
        "SELECT word, corpus_count FROM dictionary\n"
        "WHERE pos = 'v' AND corpus_count > 0 ORDER BY corpus_count DESC",
    ),
    Recipe(
        "覆盖八成文本的字",
        "The characters that make 80% of the text",
        "SELECT c1, count FROM (\n"
        "  SELECT *, 1.0 * sum(count) OVER (ORDER BY count DESC, c1)\n"
        "    / sum(count) OVER () AS covered\n"
        "  FROM char_1grams\n) WHERE covered <= 0.8",
    ),
    Recipe(
        "叠词",
        "Reduplicated words",
        "SELECT w1, count FROM word_1grams\n"
        "WHERE length(w1) = 2 AND substr(w1, 1, 1) = substr(w1, 2, 1) ORDER BY count DESC",
    ),
)

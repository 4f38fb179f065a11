"""The part of the Corpus Query Language that needs no annotation: patterns over words.

    query      = sequence ("|" sequence)*
    sequence   = (label? item repetition?)+
    item       = STRING | "[" condition? "]" | "(" query ")"
    condition  = word="…", word!="…", and those joined by !, & and | with brackets

A query becomes a regular expression whose letters are conditions, so that a regular expression
engine can run it over a text with one character for each word.
"""

import re
from itertools import pairwise
from typing import NamedTuple, NoReturn

from zhdb.base import limits
from zhdb.errors import BadRequestError, TooLargeError

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|“[^”]*”|\{[\d\s,]*\}|!?==?|\w+\s*:(?!:)|::|%\w+|\w+|\S"""
)
_COUNT = re.compile(r"\{(\d{1,9})(?:,(\d{0,9}))?\}|\{,\d{1,9}\}")
_DEEPEST = 50

_UNSUPPORTED = {
    "<": "structures such as <s>",
    "::": "global conditions (::)",
    "&": "global conditions (&)",
    "%": 'flags such as %c. For either case, write "(?i)word"',
    "within": "`within`. See --within and --where",
    "~": "thesaurus look-ups (~)",
    **{name: f"`{name}`" for name in ("containing", "meet", "union", "swap", "ws", "term")},
}


class Condition(NamedTuple):
    """What one word must be."""

    operator: str  # any, pattern, literal, !, & or |
    text: str = ""
    operands: tuple["Condition", ...] = ()


Pattern = list[str | Condition]  # the strings are the syntax of a regular expression


def parse_cql(query: str) -> Pattern:
    """Its one group is the capture: the first labelled item, or else the first in parentheses."""
    if len(query) > limits.CQL_LENGTH:
        raise TooLargeError(f"A CQL query may have at most {limits.CQL_LENGTH:,} characters.")
    return _Parser(query).whole()


def required(pattern: Pattern) -> list[Condition]:
    """Conditions that every match meets: those outside any group, which are not optional."""
    found, depth = [], 0
    for item, following in pairwise(pattern):
        if item == "|" and not depth:
            return []
        depth += (item in ("(", "(?:")) - (item == ")")
        if isinstance(item, Condition) and not depth and following in ("", "+"):
            found.append(item)
    return found


class _Parser:
    def __init__(self, query: str) -> None:
        self._query, self._tokens = query, ["", *reversed(_TOKEN.findall(query))]
        self._has_label = any(map(_is_label, self._tokens))
        self._has_captured, self._depth = False, 0

    def whole(self) -> Pattern:
        pattern = self._alternatives()
        self._expect("")
        return pattern

    def _accept(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def _expect(self, wanted: str) -> None:
        if self._tokens[-1] != wanted:
            self._refuse(f"'{wanted}'" if wanted else "the end")
        self._tokens.pop()

    def _refuse(self, wanted: str) -> NoReturn:
        token = self._tokens[-1]
        if feature := _UNSUPPORTED.get("%" if token.startswith("%") else token):
            raise BadRequestError(f"zhdb's CQL has no {feature}.")
        found = f"'{token}'" if token else "the end"
        raise BadRequestError(
            f"The CQL query '{self._query}' has {found} where {wanted} should be. "
            'Each word goes in quotes: "把" []{1,4} "了".'
        )

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise TooLargeError(f"A CQL query may nest at most {_DEEPEST} deep.")

    def _alternatives(self) -> Pattern:
        self._descend()
        pattern = self._repeated()
        while self._tokens[-1] not in ("", ")"):
            pattern += ["|"] if self._accept("|") else []
            pattern += self._repeated()
        self._depth -= 1
        return pattern

    def _repeated(self) -> Pattern:
        is_labelled = _is_label(self._tokens[-1]) and bool(self._tokens.pop())
        is_marked = is_labelled if self._has_label else self._tokens[-1] == "("
        captures = is_marked and not self._has_captured
        self._has_captured |= captures
        pattern = [*self._item(), self._repetition()]
        return ["(", *pattern, ")"] if captures else pattern

    def _item(self) -> Pattern:
        if self._accept("("):
            pattern: Pattern = ["(?:", *self._alternatives(), ")"]
            self._expect(")")
            return pattern
        if self._accept("!"):
            return [Condition("!", operands=(self._word(),))]
        return [self._word()]

    def _word(self) -> Condition:
        if not self._accept("["):
            return Condition("pattern", self._string())
        condition = Condition("any") if self._tokens[-1] == "]" else self._joined("|")
        self._expect("]")
        return condition

    def _repetition(self) -> str:
        repetition = self._accept("*", "+", "?")
        if not repetition and self._tokens[-1].startswith("{"):
            count = _COUNT.fullmatch(repetition := "".join(self._tokens[-1].split()))
            if not count or (count[2] and int(count[2]) < int(count[1])):
                self._refuse("a count such as {1,4}")
            self._tokens.pop()
        return repetition and repetition + self._accept("?")

    def _joined(self, operator: str) -> Condition:
        """& binds more tightly than |."""
        operands: list[Condition] = []
        while not operands or self._accept(operator):
            operands.append(self._joined("&") if operator == "|" else self._test())
        return Condition(operator, operands=tuple(operands))

    def _test(self) -> Condition:
        self._descend()
        if self._accept("!"):
            condition = Condition("!", operands=(self._test(),))
        elif self._accept("("):
            condition = self._joined("|")
            self._expect(")")
        else:
            condition = self._comparison()
        self._depth -= 1
        return condition

    def _comparison(self) -> Condition:
        if (name := self._tokens[-1]) != "word" and name.isascii() and name.isidentifier():
            raise BadRequestError(f"zhdb's CQL has no attribute `{name}`. The only one is `word`.")
        sign = "="
        if self._accept("word"):
            sign = self._accept("=", "!=", "==", "!==") or self._refuse("= or !=")
        condition = Condition("literal" if sign.endswith("==") else "pattern", self._string())
        return Condition("!", operands=(condition,)) if sign[0] == "!" else condition

    def _string(self) -> str:
        token = self._tokens[-1]
        if len(token) < 2 or token[0] not in "\"'“":
            self._refuse("a word in quotes")
        return self._tokens.pop()[1:-1]


def _is_label(token: str) -> bool:
    """1:[] as in Sketch Engine, A:[] as in BlackLab, or @[] as in the Corpus Workbench."""
    return token == "@" or (token.endswith(":") and token[0].isalnum())

"""The public API: kinds of error, and parameters that the command line shares."""

import inspect

import pytest
import typer

from zhdb import BadRequestError, ConflictError, Corpus, NotFoundError, TooLargeError
from zhdb.cli.app import app


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda corpus: corpus.top(9), BadRequestError),
        (lambda corpus: corpus.entropy("byte"), BadRequestError),
        (lambda corpus: corpus.evaluate("gold", iter(["jieba", "best"])), BadRequestError),
        (lambda corpus: corpus.rebuild(colour="red"), BadRequestError),
        (lambda corpus: corpus.sql("SELEKT"), BadRequestError),
        (lambda corpus: corpus.dictionary.add("山" * 101), TooLargeError),
        (lambda corpus: corpus.top(books="other"), NotFoundError),
        (lambda corpus: corpus.top(stopwords="nothing.txt"), NotFoundError),
        (lambda corpus: corpus.dictionary.remove("没有"), NotFoundError),
        (lambda corpus: Corpus("typo.sqlite").books(), NotFoundError),
        (lambda corpus: corpus.init(), ConflictError),
        (lambda corpus: corpus.ingest("texts0", preset="classic"), ConflictError),
    ],
)
def test_errors_have_kinds(make, call, kind):
    with pytest.raises(kind):
        call(make("江湖"))


@pytest.mark.parametrize(
    "name", ["entropy", "top", "kwic", "freq", "compare", "collocations", "keywords", "discover"]
)
def test_a_command_has_its_verbs_parameters_and_defaults(name):
    options = {option.name: option for option in typer.main.get_command(app).commands[name].params}
    _, *parameters = inspect.signature(getattr(Corpus, name)).parameters.values()
    for parameter in parameters:
        option = options[parameter.name]
        assert option.required or option.default == parameter.default

"""The public API has numpydoc and real types, and its examples run."""

import doctest
import inspect
from typing import Any

import pytest

import dashboard
import ebm_engine

NAMED = [*(getattr(ebm_engine, name) for name in ebm_engine.__all__), dashboard.show]
METHODS = [
    method
    for kind in filter(inspect.isclass, NAMED)
    for name, method in inspect.getmembers(kind, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("ebm_engine")
]
FUNCTIONS = list(dict.fromkeys([*filter(inspect.isfunction, NAMED), *METHODS]))
WITH_EXAMPLES = [one for one in dict.fromkeys([*NAMED, *METHODS]) if ">>>" in one.__doc__]


def qualified(one):
    return one.__qualname__


@pytest.mark.parametrize("function", FUNCTIONS, ids=qualified)
def test_every_parameter_and_result_is_described_and_typed(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    headings = [line.partition(" : ")[0] for line in text.splitlines() if line[:1] != " "]
    described = {name.strip("*") for heading in headings for name in heading.split(", ")}
    assert signature.parameters.keys() - {"self"} <= described
    assert ("Returns" in described) == (signature.return_annotation is not None)
    named = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
    assert [one.name for one in named if one.annotation is Any] == []


def test_every_function_has_an_example():
    assert set(filter(inspect.isfunction, NAMED)) <= set(WITH_EXAMPLES)


@pytest.mark.parametrize("documented", WITH_EXAMPLES, ids=qualified)
def test_an_example_gives_what_it_shows(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "example", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0

"""Work that a page's charts have in common, such as a term's axes for all classes, is done once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_results: ContextVar[dict[Any, Any] | None] = ContextVar("results", default=None)


@contextmanager
def sharing_work() -> Iterator[None]:
    """Keep the results of `shared` functions until the block ends, so that no model outlives it."""
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def shared(function: Callable[P, T]) -> Callable[P, T]:
    """Within `sharing_work`, give equal arguments the same result, which no caller may change."""

    @wraps(function)
    def remembering(*arguments: P.args, **named: P.kwargs) -> T:
        if (results := _results.get()) is None:
            return function(*arguments, **named)
        if (key := (function, arguments, *named.items())) not in results:
            results[key] = function(*arguments, **named)
        found: T = results[key]
        return found

    return remembering

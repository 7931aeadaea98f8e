"""What is known of a file that could not be read, so that a user can say how to read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ebm_engine.data.reading.cells import Form, preview
from ebm_engine.data.reading.limits import LimitError
from ebm_engine.data.reading.storage import Bytes
from ebm_engine.errors import DataError

_SHOWN_BYTES = 1 << 16


class UnreadError(DataError):
    """Other options may read the file. `found` holds the fields of its `Form` that are known."""

    found: dict[str, Any]

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.found = {}

    @property
    def form(self) -> Form:
        return Form(**self.found)


@contextmanager
def knowing(**found: Any) -> Iterator[None]:
    """Have a fault in the block carry these fields of the file's `Form`. Inner blocks know best."""
    try:
        yield
    except DataError as error:
        if isinstance(error, LimitError) and len(found.get("sheets", ())) < 2:
            raise  # only another sheet could be within the limits
        unread = error if isinstance(error, UnreadError) else UnreadError(str(error))
        unread.found = {name: value for name, value in found.items() if value} | unread.found
        raise unread from None


def raw_lines(data: Bytes, encoding: str | None) -> list[str]:
    """Give the first lines for a user to see, with a mark for each byte that is not text."""
    return preview(data[:_SHOWN_BYTES].decode(encoding or "utf-8-sig", "replace").splitlines())

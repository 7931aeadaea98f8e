"""How large a file may be."""

from typing import Annotated, Self

import msgspec

from ebm_engine.environment import read_settings
from ebm_engine.errors import DataError

NUMBER_BYTES = 8
_Count = Annotated[int, msgspec.Meta(ge=0)]


class LimitError(DataError):
    """The input is too large, however it is read."""


class Limits(msgspec.Struct, frozen=True):
    """Limits bound the size of an input. Bytes are counted after unpacking."""

    bytes: _Count = 2 * 1024**3
    rows: _Count = 25_000_000
    columns: _Count = 10_000

    @classmethod
    def from_environment(cls) -> Self:
        return read_settings(cls, "EBM_MAX_")

    def check_unpacked(self, size: int) -> None:
        self.check("bytes", size, " when unpacked")

    def check(self, what: str, amount: int, when: str = "") -> None:
        if amount > (limit := getattr(self, what)):
            raise LimitError(
                f"The file has more than {limit:,} {what}{when}, which is the limit. "
                f"Set EBM_MAX_{what.upper()} to raise it."
            )

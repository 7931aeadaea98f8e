"""What a run keeps or changes of the model that it trains again."""

from msgspec import Struct


class Reshaping(Struct, frozen=True, omit_defaults=True):
    """The run makes the edits of the model `before` it again, and leaves the `kept` terms alone."""

    kept: tuple[tuple[str, ...], ...] = ()

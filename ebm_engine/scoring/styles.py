"""What a row's reasons are asked to be: their parts, their scale and their direction."""

from dataclasses import dataclass
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    BY_FEATURE,
    BY_TERM,
    DIVISIONS,
    SCALES,
    SCORE,
    Model,
    check_choice,
    class_names,
    class_titles,
)
from ebm_engine.text import level_name, listing, near_match

UP, DOWN = DIRECTIONS = ("up", "down")
REASON_OPTIONS = ("reasons_by", "reasons_scale", "reasons_toward")


@dataclass(frozen=True)
class ReasonStyle:
    """A ReasonStyle says how to give reasons. `toward` is a class's name, "up" or "down".

    Where there is no style, reasons are as in the first release: terms on the score's scale, under
    the columns' own names.
    """

    by: str = BY_TERM
    scale: str = SCORE
    toward: str | None = None

    def as_options(self) -> dict[str, str]:
        """Give the options by which `score_table` and HTTP requests ask for this style."""
        given = zip(REASON_OPTIONS, (self.by, self.scale, self.toward), strict=True)
        return {name: value for name, value in given if value is not None}

    def class_on_axis(self, model: Model) -> int | None:
        """Give the position on the class axis that `toward` fixes, if it fixes one."""
        if self.toward is None or not model.is_multiclass:
            return None
        return class_names(model).index(self.toward)

    def is_of_first_class(self, model: Model) -> bool:
        """Say whether the reasons are toward the first of two classes, which has no score."""
        return model.is_binary and self.toward == class_names(model)[0]

    def is_downward(self, model: Model) -> bool:
        return model.classes is None and self.toward == DOWN


def reason_style(
    model: Model, by: Any = None, scale: Any = None, toward: Any = None, prefix: str = ""
) -> ReasonStyle | None:
    """Check a user's options, whose names start with `prefix`. With none of them, give None."""
    if by is None and scale is None and toward is None:
        return None
    for name, given, choices in (("by", by, DIVISIONS), ("scale", scale, SCALES)):
        if given is not None:
            check_choice(prefix + name, given, choices)
    if toward is None:
        return ReasonStyle(by or BY_TERM, scale or SCORE)
    return ReasonStyle(by or BY_FEATURE, scale or SCORE, _side(model, toward, f"{prefix}toward"))


def _side(model: Model, toward: Any, option: str) -> str:
    """Find the class by its name or else by its label, or the direction for a number."""
    text, names = level_name(toward), class_names(model)
    if not names:
        if text not in DIRECTIONS:
            raise ParameterError(
                f"The model predicts a number, so {option} must be 'up' or 'down', "
                f"not {toward!r:.40}."
            )
        return text
    for known in (names, class_titles(model)):
        if text in known:
            return names[known.index(text)]
    raise ParameterError(
        f"{option} must be one of the classes {listing(names, 20)}, "
        f"not {toward!r:.40}{near_match(text[:100], names)}."
    )

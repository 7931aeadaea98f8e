"""Which shapes moved from one model to the next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.errors import ParameterError
from ebm_engine.model import Model, class_names
from ebm_engine.text import all_of

_MOST_ROWS, _MOST_NAMED = 30_000, 4
_MEAN_SIZE_OF_AN_ERROR = np.sqrt(2 / np.pi)
# A shape of two values has one error, which is this many times its mean size once in twenty.
_CLEARLY = 2.5


def shape_moves(models: Sequence[Model], frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Set each term of the second model against the first's, on the same rows."""
    old, new = models
    if class_names(old) != class_names(new) or old.loss.link != new.loss.link:
        raise ParameterError("The two models' scores are of different things, so none compare.")
    step = 1 + len(frames[0]) // _MOST_ROWS
    before, after = (
        _by_term(one, frame[::step]) for one, frame in zip(models, frames, strict=True)
    )
    lines, nothing = [], (np.zeros((1, 1)), np.zeros((1, 1)))
    for name in after | before:
        (first, first_error), (second, second_error) = (
            s.get(name, nothing) for s in (before, after)
        )
        sizes = [float(np.abs(one).mean()) for one in (first, second, second - first)]
        chance = _MEAN_SIZE_OF_AN_ERROR * float(np.hypot(first_error, second_error).mean())
        lines.append([name, *sizes, chance, sizes[-1] > _CLEARLY * chance + 1e-9 * sizes[0]])
    table = pd.DataFrame(lines, columns=["term", "before", "after", "move", "chance", "has_moved"])
    return table.sort_values("move", ascending=False, kind="stable", ignore_index=True)


def move_sentence(model: Model, moves: pd.DataFrame) -> str:
    titles = dict(zip(model.term_names, model.term_titles, strict=True))
    moved = [titles.get(name, name) for name in moves["term"][moves["has_moved"]]]
    kept = len(model.kept_terms)
    if kept and kept == len(model.terms):
        return "Every term was kept, so only the baseline was fitted again."
    if not moved:
        others = "Of the terms that were not kept, none" if kept else "No shape"
        return f"{others} moved clearly more than chance would."
    rest = [f"{len(moved) - _MOST_NAMED} more"] * (len(moved) > _MOST_NAMED)
    return f"{all_of(moved[:_MOST_NAMED] + rest)} moved clearly more than chance would."


def _by_term(model: Model, frame: pd.DataFrame) -> dict[str, tuple[Floats, Floats]]:
    """Give each term's centred scores and their standard errors, for every row.

    An edited score has no error of its own, but still rests on those around it.
    """
    bins, found = model.bins(frame), {}
    for name, term in zip(model.term_names, model.terms, strict=True):
        scores, errors = term.contributions(bins), term.standard_errors
        if term.edited is not None and (own := errors[errors > 0]).size:
            errors = np.where(term.edited, np.median(own), errors)
        found[name] = scores - scores.mean(axis=0), replace(term, scores=errors).contributions(bins)
    return found

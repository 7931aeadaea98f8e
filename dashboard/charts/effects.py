"""How a main effect is scaled and worded, whether its feature has numbers or levels."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.marks import RowMark
from dashboard.charts.sharing import shared
from dashboard.charts.theme import plain, rows_text
from dashboard.charts.ticks import as_ratio
from dashboard.charts.value_axis import AUTO, ValueAxis, value_axis
from dashboard.wording import moved_thing, per_exposure, score_name, signed
from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain import (
    Effects,
    Reference,
    known_bins,
    lacks_exposures,
    reader_effects,
    shape_table,
    solid_bins,
    why_no_interval,
)
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    Feature,
    Model,
    Term,
    amount_text,
    change_text,
    outcome_unit,
    scored_thing,
    shown_labels,
)
from ebm_engine.text import number_text

BAND_NAME = "95% uncertainty band"

shared_effects = shared(reader_effects)


@dataclass(frozen=True)
class ShapeView:
    """A ShapeView holds the choices of how a main effect is drawn.

    With a `reference`, effects are read against it in the reader's terms, and without one they are
    scores. `whole_model` adds a panel of what was predicted and observed. `shared` uses one range
    for all of the model's features. While editing, `before` is the term as it was, and `chosen`
    marks the chosen bins, if any.
    """

    axis: str = AUTO
    reference: Reference | None = None
    whole_model: bool = False
    cut_tails: bool = False
    shared: bool = False
    by_effect: bool | None = None
    all_levels: bool = False
    search: str = ""
    row: RowMark | None = None
    before: Term | None = None
    chosen: Flags | None = None


def contrast_name(model: Model) -> str:
    """Name an effect that is read against a reference."""
    if model.is_multiclass:
        return "Change in chance"
    if model.loss.link.is_additive:
        return "Difference"
    return (
        "Odds ratio" if model.is_binary else "Hazard ratio" if model.is_survival else "Relativity"
    )


def is_ratio_scale(model: Model) -> bool:
    return not (model.is_multiclass or model.loss.link.is_additive)


def ratio_text(score: float, digits: int = 3) -> str:
    ratio = float(as_ratio(score))
    return f"×{number_text(ratio, digits)}"


@shared
def _bin_labels(model: Model, term: Term) -> list[str]:
    return shown_labels(model, model.features[term.features[0]], term.axes[0])


@shared
def _solid(model: Model, term: Term, view: ShapeView) -> Flags:
    feature = model.features[term.features[0]]
    is_solid = solid_bins(feature, term) | (not view.cut_tails)
    if not feature.has_levels and model.schema.caption(feature.name).labels:
        is_solid |= term.counts >= THIN_ROWS  # a labelled code is a level, and no tail
    if view.reference is not None:
        is_solid[view.reference.bin] = True
    return is_solid


@shared
def _along(model: Model, term: Term, view: ShapeView) -> ValueAxis:
    is_solid = _solid(model, term, view)[1:] if view.cut_tails else None
    return value_axis(model.features[term.features[0]], term.counts[1:], view.axis, is_solid)


@dataclass(frozen=True)
class EffectScale:
    """An EffectScale is a main effect in one view.

    Its arrays have an entry for every bin, and its `effects` are those before any exp.
    """

    model: Model
    term: Term
    klass: int
    view: ShapeView

    @property
    def feature(self) -> Feature:
        return self.model.features[self.term.features[0]]

    @property
    def title(self) -> str:
        return self.model.title(self.feature.name)

    @property
    def reference_bin(self) -> int | None:
        return None if self.view.reference is None else self.view.reference.bin

    @cached_property
    def is_ratio(self) -> bool:
        return self.view.reference is not None and is_ratio_scale(self.model)

    @property
    def is_chance(self) -> bool:
        return self.view.reference is not None and self.model.is_multiclass

    @property
    def has_interval(self) -> bool:
        return why_no_interval(self.term, self.reference_bin) is None

    @cached_property
    def bins(self) -> Ints:
        """List the bins to draw. That of missing values needs training rows, or an edit."""
        return np.arange(not known_bins(self.term)[MISSING], len(self.term.counts), dtype=np.intp)

    @cached_property
    def effects(self) -> Effects:
        return shared_effects(self.model, self.term, self.klass, self.reference_bin)

    @cached_property
    def labels(self) -> list[str]:
        return _bin_labels(self.model, self.term)

    @cached_property
    def is_edited(self) -> Flags:
        edited = self.term.edited
        return np.zeros(len(self.term.counts), bool) if edited is None else edited[:, self.klass]

    @cached_property
    def means(self) -> tuple[Floats, Floats]:
        """Give what was observed, and what the whole model predicts, which is NaN if unknown."""
        assert self.term.observed is not None
        observed, predicted = self.term.observed[:, self.klass], self.term.predicted
        unknown = np.full(len(observed), np.nan)
        return observed, unknown if predicted is None else predicted[:, self.klass]

    @cached_property
    def solid(self) -> Flags:
        """Mark the bins that may set an axis."""
        return _solid(self.model, self.term, self.view)

    @cached_property
    def along(self) -> ValueAxis:
        """Give the axis of a number's values."""
        return _along(self.model, self.term, self.view)

    def place(self, scores: Any) -> list[float]:
        values = np.asarray(scores, dtype=np.float64)
        if self.is_ratio:
            values = as_ratio(values)
        return list((100 * values if self.is_chance else values).tolist())

    def pointed_at(self, score: float) -> float:
        """Return where an annotation of this score goes. On a log axis, that is a logarithm."""
        return float(score / np.log(10)) if self.is_ratio else self.place([score])[0]

    def band(self, bins: Ints) -> tuple[list[float], list[float]]:
        """Place the interval's ends. Where there is none, both are on the effect itself."""
        scores, *ends = (part[bins] for part in self.effects)
        lower, upper = (self.place(np.where(np.isnan(end), scores, end)) for end in ends)
        return lower, upper

    def error_bars(self, bins: Ints) -> dict[str, Any]:
        (lower, upper), middle = self.band(bins), np.array(self.place(self.effects.score[bins]))
        sides = {"array": (upper - middle).tolist(), "arrayminus": (middle - lower).tolist()}
        return {"type": "data", "symmetric": False, "width": 0, **sides}

    def drawn_table(self, bins: Ints) -> pd.DataFrame:
        """Tabulate these bins on the scale that is drawn, for the chart's CSV."""
        table = shape_table(self.model, self.term, self.klass, self.reference_bin, whole_model=True)
        table = table.loc[bins].assign(value=[self.labels[found] for found in bins])
        if not self.view.whole_model or self.term.predicted is None:
            table = table.drop(columns="predicted")
        if self.view.reference is None:
            return table
        placed = table.assign(
            **{name: self.place(part[bins]) for name, part in self.effects._asdict().items()}
        )
        name = "percentage_points" if self.is_chance else contrast_name(self.model)
        return placed.rename(columns={"score": name.lower().replace(" ", "_")})

    @property
    def axis_title(self) -> str:
        model, klass = self.model, self.klass
        unit = outcome_unit(model) * (self.is_chance or model.loss.link.is_additive)
        if self.view.reference is None:
            said = f"Effect on {plain(score_name(model, klass), 44)}"
        elif self.is_chance:
            said = f"Change in {plain(moved_thing(model, klass), 58)}"
        else:
            joint = "for" if self.is_ratio else "in"
            said = f"{contrast_name(model)} {joint} {plain(scored_thing(model, klass), 44)}"
        return said + f" ({plain(unit, 20)})" * bool(unit)

    @property
    def against(self) -> str:
        """Name the reference, as the opening of a subtitle."""
        if (reference := self.view.reference) is None:
            return ""
        reason = f", {reference.reason}" * bool(reference.reason)
        return f"Compared with <b>{plain(reference.name, 44)}</b>{reason}. "

    @cached_property
    def per(self) -> str:
        """Say what observed and predicted means are per."""
        return " per row" if lacks_exposures(self.model, self.term) else per_exposure(self.model)

    def means_text(self, observed: float, predicted: float) -> str:
        means = ("Observed", observed), ("The whole model predicts", predicted)
        lines = [
            f"{name}: {plain(amount_text(self.model, mean) + self.per, 70)}"
            for name, mean in means
            if not isnan(mean)
        ]
        return "<br>".join(lines)

    def effect_text(self, score: float, digits: int = 3) -> str:
        if self.view.reference is None:
            return signed(score, digits)
        if self.is_ratio:
            return ratio_text(score, digits)
        return plain(change_text(self.model, score, digits))

    def hover_texts(self, bins: Ints) -> list[str]:
        title, reference, texts = plain(self.title, 60), self.reference_bin, []
        unit = "" if self.feature.has_levels else self.model.schema.unit(self.feature.name)
        heading = title + f" ({plain(unit, 20)})" * bool(unit)
        parts = self.term.counts, *self.means, self.is_edited, *self.effects
        for found, rows, observed, predicted, *effect in zip(
            bins.tolist(), *(part[bins].tolist() for part in parts), strict=True
        ):
            lines = [f"<b>{heading}: {plain(self.labels[found])}</b>"]
            lines += ["The reference"] if found == reference else self._effect_lines(*effect)
            lines.append(rows_text(rows))
            if rows:
                lines.append(self.means_text(observed, predicted))
            texts.append("<br>".join(lines))
        return texts

    def _effect_lines(self, is_edited: bool, score: float, lower: float, upper: float) -> list[str]:
        if self.view.reference is None:
            lines = [f"Effect {self.effect_text(score, 5)}"]
        else:
            lines = [f"{contrast_name(self.model)} {self.effect_text(score, 4)}"]
        if is_edited:
            return [*lines, "Edited by hand, so it has no band"]
        if isnan(lower):
            return lines
        return [*lines, f"95&#37; band {self.effect_text(lower)} to {self.effect_text(upper)}"]

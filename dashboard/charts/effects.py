"""How a main effect is scaled and worded, whether its feature has numbers or levels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.marks import RowMark
from dashboard.charts.theme import plain, rows_text
from dashboard.charts.ticks import as_ratio
from dashboard.charts.value_axis import AUTO
from dashboard.wording import moved_thing, per_exposure, score_name, signed
from ebm_engine.arrays import Flags
from ebm_engine.explain import (
    Reference,
    lacks_exposures,
    reader_effects,
    shape_table,
    solid_bins,
    why_no_interval,
)
from ebm_engine.model import (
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
EFFECT_COLUMNS = ["score", "lower", "upper"]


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


@dataclass(frozen=True)
class EffectScale:
    """An EffectScale is a main effect in one view. Its `table` has effects before any exp."""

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

    @property
    def is_ratio(self) -> bool:
        return self.view.reference is not None and is_ratio_scale(self.model)

    @property
    def is_chance(self) -> bool:
        return self.view.reference is not None and self.model.is_multiclass

    @property
    def has_interval(self) -> bool:
        return why_no_interval(self.term, self.reference_bin) is None

    @cached_property
    def table(self) -> pd.DataFrame:
        model, term, reference = self.model, self.term, self.reference_bin
        table = shape_table(model, term, self.klass, reference, whole_model=True)
        if self.is_chance:
            effects = np.column_stack(reader_effects(model, term, self.klass, reference))
            table[EFFECT_COLUMNS] = effects[table.index]
        if model.schema.caption(self.feature.name).labels:
            labels = shown_labels(model, self.feature, term.axes[0])
            table["value"] = [labels[found] for found in table.index]
        return table

    @cached_property
    def solid(self) -> Flags:
        """Mark the bins that may set an axis."""
        is_solid = solid_bins(self.feature, self.term) | (not self.view.cut_tails)
        if not self.feature.has_levels and self.model.schema.caption(self.feature.name).labels:
            is_solid |= self.term.counts >= THIN_ROWS  # a labelled code is a level, and no tail
        if self.reference_bin is not None:
            is_solid[self.reference_bin] = True
        return is_solid

    def place(self, scores: Any) -> list[float]:
        values = np.asarray(scores, dtype=np.float64)
        if self.is_ratio:
            values = as_ratio(values)
        return list((100 * values if self.is_chance else values).tolist())

    def pointed_at(self, score: float) -> float:
        """Return where an annotation of this score goes. On a log axis, that is a logarithm."""
        return float(score / np.log(10)) if self.is_ratio else self.place([score])[0]

    def band(self, table: pd.DataFrame) -> tuple[list[float], list[float]]:
        """Place the interval's ends. Where there is none, both are on the effect itself."""
        lower, upper = (self.place(table[end].fillna(table["score"])) for end in ("lower", "upper"))
        return lower, upper

    def error_bars(self, table: pd.DataFrame) -> dict[str, Any]:
        (lower, upper), middle = self.band(table), np.array(self.place(table["score"]))
        sides = {"array": (upper - middle).tolist(), "arrayminus": (middle - lower).tolist()}
        return {"type": "data", "symmetric": False, "width": 0, **sides}

    def drawn_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Put a table on the scale that is drawn, for the chart's CSV."""
        if not self.view.whole_model or self.term.predicted is None:
            table = table.drop(columns="predicted")
        if self.view.reference is None:
            return table
        placed = table.assign(**{part: self.place(table[part]) for part in EFFECT_COLUMNS})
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

    @property
    def per(self) -> str:
        """Say what observed and predicted means are per."""
        return " per row" if lacks_exposures(self.model, self.term) else per_exposure(self.model)

    def means_text(self, observed: float, predicted: float) -> str:
        means = {"Observed": observed, "The whole model predicts": predicted}
        return "<br>".join(
            f"{name}: {plain(amount_text(self.model, mean) + self.per, 70)}"
            for name, mean in means.items()
            if not np.isnan(mean)
        )

    def effect_text(self, score: float, digits: int = 3) -> str:
        if self.view.reference is None:
            return signed(score, digits)
        if self.is_ratio:
            return ratio_text(score, digits)
        return plain(change_text(self.model, score, digits))

    def hover_texts(self, table: pd.DataFrame) -> list[str]:
        title, texts = plain(self.title, 60), []
        unit = "" if self.feature.has_levels else self.model.schema.unit(self.feature.name)
        heading = title + f" ({plain(unit, 20)})" * bool(unit)
        for found, row in zip(table.index, table.to_dict("records"), strict=True):
            lines = [f"<b>{heading}: {plain(row['value'])}</b>"]
            lines += ["The reference"] if found == self.reference_bin else self._effect_lines(row)
            lines.append(rows_text(row["rows"]))
            if row["rows"]:
                lines.append(self.means_text(row["observed"], row["predicted"]))
            texts.append("<br>".join(lines))
        return texts

    def _effect_lines(self, row: dict[Any, Any]) -> list[str]:
        if self.view.reference is None:
            lines = [f"Effect {self.effect_text(row['score'], 5)}"]
        else:
            lines = [f"{contrast_name(self.model)} {self.effect_text(row['score'], 4)}"]
        if row.get("edited"):
            return [*lines, "Edited by hand, so it has no band"]
        if np.isnan(row["lower"]):
            return lines
        lower, upper = (self.effect_text(row[end]) for end in ("lower", "upper"))
        return [*lines, f"95&#37; band {lower} to {upper}"]

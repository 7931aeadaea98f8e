"""How a main effect is scaled and worded, whether its feature has numbers or levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.marks import RowMark
from dashboard.charts.theme import axis, plain, rows_text
from dashboard.charts.value_axis import AUTO
from dashboard.wording import percent, score_name, signed
from ebm_engine.arrays import Flags
from ebm_engine.model import Model, Term, outcome_name
from ebm_engine.text import number_text

BAND_NAME = "95% uncertainty band"
_LARGEST_EXPONENT = 50
_RATIO_STEPS = (1.01, 1.05, 1.1, 1.25, 1.5, 2, 4, 10, 100)


@dataclass(frozen=True)
class ShapeView:
    """A ShapeView holds the choices of how a main effect is drawn.

    `ratio` draws exp(score). `shared` uses one range for all of the model's features. While
    editing, `before` is the term as it was, and `chosen` marks the chosen bins, if any.
    """

    axis: str = AUTO
    ratio: bool = False
    shared: bool = False
    observed: bool = False
    by_effect: bool | None = None
    all_levels: bool = False
    search: str = ""
    row: RowMark | None = None
    before: Term | None = None
    chosen: Flags | None = None


@dataclass(frozen=True)
class EffectScale:
    model: Model
    klass: int
    view: ShapeView

    @property
    def is_ratio(self) -> bool:
        return self.view.ratio and self.model.loss.link.ratio_name is not None

    def place(self, scores: Any) -> list[float]:
        values = np.asarray(scores, dtype=np.float64)
        placed = (
            np.exp(np.clip(values, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
            if self.is_ratio
            else values
        )
        return list(placed.tolist())

    def pointed_at(self, score: float) -> float:
        """Return where an annotation of this score goes. On a log axis, that is a logarithm."""
        return float(score / np.log(10) if self.is_ratio else score)

    def error_bars(self, table: pd.DataFrame) -> dict[str, Any]:
        lower, middle, upper = (
            np.array(self.place(table[part])) for part in ("lower", "score", "upper")
        )
        sides = {"array": (upper - middle).tolist(), "arrayminus": (middle - lower).tolist()}
        return {"type": "data", "symmetric": False, "width": 0, **sides}

    def axis(self, table: pd.DataFrame, **more: Any) -> dict[str, Any]:
        """Return an axis with every score, and as much of the band as leaves them readable."""
        mains = [term for term in self.model.terms if not term.is_pair]
        scores = (
            np.concatenate([t.scores[:, self.klass] for t in mains])
            if self.view.shared
            else table["score"]
        )
        if self.view.before is not None:
            scores = np.append(scores, self.view.before.scores[table.index, self.klass])
        low, high = min(scores.min(), 0.0), max(scores.max(), 0.0)
        if not self.view.shared:
            typical = float(
                np.average(table["upper"] - table["score"], weights=table["rows"] + 1e-9)
            )
            room = max(high - low, 2 * typical)
            low, high = (
                max(min(table["lower"].min(), low), low - room),
                min(max(table["upper"].max(), high), high + room),
            )
        margin = 0.06 * (high - low) or 1.0
        ends = np.array([low - margin, high + margin])
        if not self.is_ratio:
            return axis(
                f"Effect on {plain(score_name(self.model, self.klass), 44)}",
                range=ends.tolist(),
                **more,
            )
        outcome = plain(outcome_name(self.model, self.klass), 44)
        title = f"{self.model.loss.link.ratio_name} for {outcome}"
        step = next((ratio for ratio in _RATIO_STEPS if np.ptp(ends) < 7 * np.log(ratio)), 1e4)
        powers = np.arange(np.ceil(ends[0] / np.log(step)), ends[1] / np.log(step))
        ticks = [float(f"{step**power:.3g}") for power in powers]
        labels = {"tickvals": ticks, "ticktext": [f"×{number_text(tick)}" for tick in ticks]}
        return axis(title, type="log", range=(ends / np.log(10)).tolist(), **labels, **more)

    @property
    def observed_name(self) -> str:
        outcome = plain(outcome_name(self.model, self.klass), 40)
        return (
            f"Observed mean {outcome}"
            if self.model.classes is None
            else f"Observed share with {outcome}"
        )

    def observed_text(self, value: float) -> str:
        shown = number_text(value) if self.model.classes is None else plain(percent(value))
        return f"{self.observed_name}: {shown}"

    def observed_axis(self, **more: Any) -> dict[str, Any]:
        return axis(
            **{
                "tickmode": "auto",
                "tickformat": "" if self.model.classes is None else ".0%",
                **more,
            }
        )

    def hover_texts(self, name: str, table: pd.DataFrame) -> list[str]:
        ratio, texts = self.model.loss.link.ratio_name, []
        for row in table.to_dict("records"):
            times = (
                f" ({ratio.lower()} {number_text(np.exp(min(row['score'], 700)), 4)})"
                if ratio
                else ""
            )
            band = f"95&#37; band {signed(row['lower'], 3)} to {signed(row['upper'], 3)}"
            texts.append(
                f"<b>{plain(name, 60)}: {plain(row['value'])}</b><br>"
                f"Effect {signed(row['score'], 5)}{times}"
                f"<br>{'Edited by hand, so it has no band' if row.get('edited') else band}"
                f"<br>{rows_text(row['rows'])}<br>{self.observed_text(row['observed'])}"
            )
        return texts

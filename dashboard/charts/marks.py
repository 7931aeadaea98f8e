"""Labels that point at a bin of a shape: a finding, or one row."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from dashboard.charts.sharing import shared
from dashboard.charts.theme import OBSERVED
from dashboard.wording import FINDING_NAMES
from ebm_engine.model import INFORMATIVE_MISSING, THIN_DATA, Model

_FINDING_COLOUR = "#b7791f"
WARNING = "⚠"


@dataclass(frozen=True)
class RowMark:
    """A RowMark labels one row on a chart. `bins` has the row's bin, by feature position."""

    label: str
    bins: dict[int, int]


@shared
def bin_marks(model: Model, position: int, row: RowMark | None) -> list[tuple[int, str]]:
    """List a bin and a label for the row, and for each finding about one bin of the feature."""
    feature, marks = model.features[position], []
    for one in model.findings or ():
        if one.feature == feature.name and (
            one.value is not None or one.kind in (INFORMATIVE_MISSING, THIN_DATA)
        ):
            value = pd.Series([one.value])
            marks.append(
                (
                    int(
                        feature.bins(
                            pd.to_datetime(value, unit="s") if feature.kind == "date" else value
                        )[0]
                    ),
                    warning(one.kind),
                )
            )
    return marks + ([(row.bins[position], row.label)] if row else [])


def warning(kind: str) -> str:
    return f"{WARNING} {FINDING_NAMES[kind]}"


def pointer(
    label: str, x: float, y: float, across: int = 0, up: int = 36, **more: Any
) -> dict[str, Any]:
    """Return an annotation that points at (x, y). `label` must already be safe markup."""
    colour = _FINDING_COLOUR if label.startswith(WARNING) else OBSERVED
    arrow = {"ax": across, "ay": -up, "arrowcolor": colour, "arrowhead": 2, "standoff": 5}
    box = {"bordercolor": colour, "borderpad": 3, "bgcolor": "#fff"}
    return {"text": label, "x": x, "y": y, "font": {"size": 12}, **arrow, **box, **more}

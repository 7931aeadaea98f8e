"""What some bands hold, before any score is fitted for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.model import Feature, Model, band_labels, bins_by_position
from ebm_engine.scoring import score_rows
from ebm_engine.training import checked_banding, in_bands


def band_preview(
    model: Model,
    rows: Rows,
    feature: Feature,
    parts: Sequence[Any],
    special: Sequence[Any],
    klass: int,
) -> pd.DataFrame:
    """Give each `band` its `rows`, their `observed` mean or rate, and any `levels`.

    The index is the band's number, where 0 is for missing values. `is_apart` marks those that have
    no place in the order.
    """
    column, banding = rows.features[feature.name], checked_banding(feature.name, parts, special)
    assert banding
    banded, apart = in_bands(feature, column, banding)
    assert banded.bands is not None
    bands, size = banded.bands[banded.bins(column)], banded.bands.max() + 1
    exposures = weights = rows.weights_or_ones
    if model.is_rate and rows.offset is not None:
        exposures = weights * np.exp(rows.offset[:, 0])
    seen = model.loss.observations(rows.target, score_rows(model, rows).scores, rows.weights)
    totals, sizes = (np.bincount(bands, v, size) for v in (weights * seen[:, klass], exposures))
    members = bins_by_position(banded.bands)
    return pd.DataFrame(
        {
            "band": band_labels(model, banded, banded.bands),
            "rows": np.bincount(bands, minlength=size),
            "observed": totals / np.where(sizes > 0, sizes, np.nan),
            "levels": [
                [banded.levels[at - 1] for at in bins if at and banded.levels] for bins in members
            ],
            "is_apart": (np.arange(size) == 0) | (np.arange(size) >= size - apart),
        }
    )

"""Why a row's prediction interval is as wide as it is."""

import numpy as np
import pandas as pd

from ebm_engine.model import DOWN_TO_THE_FLOOR, spread_of, width_model
from ebm_engine.scoring import Outputs


def width_factors(outputs: Outputs) -> pd.DataFrame:
    """Give each row's usual width as `baseline`, and then the factor of each feature.

    For an interval that starts at zero by rule, it is the reach above the prediction.
    """
    spread, widths, scores = spread_of(outputs.model), width_model(outputs.model), outputs.scores
    bands = spread.bands(scores[:, 0])
    low, high = spread.reaches()[bands].T
    usual = np.where(low <= DOWN_TO_THE_FLOOR * spread.sizes[bands], np.abs(high), high - low)
    usual = usual * np.exp(spread.power * scores[:, 0]) if spread.power else usual
    factors = np.exp(widths.contributions(outputs.bins, len(outputs))[..., 0])
    return pd.DataFrame(np.column_stack([usual, factors]), columns=["baseline", *widths.term_names])

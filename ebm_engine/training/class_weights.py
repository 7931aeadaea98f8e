"""The weights that `class_weight` gives the rows."""

from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Labels
from ebm_engine.data import Rows, checked_weights
from ebm_engine.errors import ParameterError
from ebm_engine.text import listing
from ebm_engine.training.settings import TrainingSettings


def ignored_classes(class_weight: Any, labels: Labels) -> list[Any]:
    """Check `class_weight` against the target's labels, and list those that it weighs zero."""
    if isinstance(class_weight, dict):
        known = pd.unique(labels).tolist()
        if unknown := [label for label in class_weight if label not in known]:
            raise ParameterError(f"class_weight names {listing(unknown)}, which is not a class.")
        return [label for label, factor in class_weight.items() if factor == 0]
    return []


def training_weights(rows: Rows, settings: TrainingSettings) -> Floats | None:
    """Multiply the rows' own weights by those of their classes."""
    class_weight = settings.class_weight
    if class_weight is None or rows.classes is None:
        return rows.weights
    weights = rows.weights_or_ones
    if isinstance(class_weight, dict):
        factors = np.array([class_weight.get(label, 1) for label in rows.classes.tolist()], float)
    else:
        positions = np.arange(len(rows.classes))
        from sklearn.utils.class_weight import compute_class_weight  # slow to import

        factors = compute_class_weight(
            class_weight, classes=positions, y=rows.codes, sample_weight=weights
        )
    return checked_weights(weights * factors[rows.codes], len(rows), "class_weight")

"""Cross-validated losses, which tuning and simplifying compare."""

from collections.abc import Callable

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows, draw_folds
from ebm_engine.scoring import score_rows
from ebm_engine.training import TrainingSettings, train, training_weights

USUAL_FOLDS = 3


class CrossValidation:
    """A CrossValidation judges any settings on the same folds. `weights` are the held-out rows'."""

    def __init__(self, rows: Rows, settings: TrainingSettings, count: int = USUAL_FOLDS) -> None:
        folds, weights = draw_folds(rows, count), training_weights(rows, settings)
        weights = rows.weights_or_ones if weights is None else weights
        self._splits = [(rows.take(fold.training), rows.take(fold.held_out)) for fold in folds]
        self.weights = np.concatenate([weights[fold.held_out] for fold in folds])

    def losses(
        self, settings: TrainingSettings, is_over: Callable[[], bool] = lambda: False
    ) -> Floats | None:
        """Give each held-out row's loss, or None if `is_over` cut the training short."""
        parts = []
        for training, held_out in self._splits:
            model = train(training, settings, lambda *_: is_over()).model
            if is_over():
                return None
            parts.append(held_out.losses(model, score_rows(model, held_out).scores))
        return np.concatenate(parts)

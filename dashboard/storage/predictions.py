"""A model's prediction for each row of a table, which is stored so that grids need not score it."""

from pathlib import Path

import numpy as np
import pandas as pd

from dashboard.storage.datasets import read_frame
from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Model
from ebm_engine.studies import ROLES, TRAINING, Experiment


def prediction_table(
    model: Model, scores: Floats, actual: Floats, roles: Ints | int
) -> pd.DataFrame:
    """Give each row's role, actual and predicted value (a position, for classes), and error.

    `probability` is of the positive class, or of the predicted one among three or more.
    """
    table = pd.DataFrame({"role": roles, "actual": actual})
    if model.classes is None:
        predicted = model.predictions(scores)
        return table.assign(predicted=predicted, error=predicted - actual)
    shares, rows = model.probabilities(scores), np.arange(len(table))
    given_to_actual = shares[rows, np.nan_to_num(actual).astype(np.intp)]
    return table.assign(
        predicted=model.predicted_classes(scores),
        probability=shares.max(axis=1) if model.is_multiclass else shares[:, 1],
        error=np.where(np.isnan(actual), np.nan, 1 - given_to_actual),
    )


def experiment_predictions(experiment: Experiment) -> pd.DataFrame:
    """With two classes, `out_of_bag` is a training row's probability from bags that left it out."""
    model, rows = experiment.model, experiment.rows
    table = prediction_table(model, rows.scores(model), rows.values, experiment.roles)
    if model.loss.link == "logit" and experiment.out_of_bag is not None:
        is_training = experiment.roles == ROLES.index(TRAINING)
        table.loc[is_training, "out_of_bag"] = model.probabilities(experiment.out_of_bag)[:, 1]
    return table


def read_predictions(folder: Path, model: Model) -> pd.DataFrame:
    """Predicted classes follow the model's cut-off, which may have changed since."""
    table = read_frame(folder / "rows.parquet")
    if model.loss.link != "logit":
        return table
    return table.assign(predicted=(table["probability"] > model.cutoff).astype(np.int8))

"""A model's prediction for each row of a table, which is stored so that grids need not score it."""

from pathlib import Path

import numpy as np
import pandas as pd

from dashboard.storage.datasets import read_frame
from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Model
from ebm_engine.scoring import Predictions, score, score_rows
from ebm_engine.studies import ROLES, TRAINING, Experiment


def prediction_table(predictions: Predictions, actual: Floats, roles: Ints | int) -> pd.DataFrame:
    """Give each row's role, actual and predicted value (a position, for classes), and error.

    `probability` is of the positive class, or of the predicted one among three or more.
    """
    model, table = predictions.model, pd.DataFrame({"role": roles, "actual": actual})
    if model.is_survival:  # a censored row has no error
        return table.assign(
            predicted=predictions.values, error=np.nan, score=predictions.scores[:, 0]
        )
    if model.classes is None:
        return table.assign(predicted=predictions.values, error=predictions.values - actual)
    shares, rows = predictions.probabilities, np.arange(len(table))
    given_to_actual = shares[rows, np.nan_to_num(actual).astype(np.intp)]
    return table.assign(
        predicted=predictions.class_positions,
        probability=shares.max(axis=1) if model.is_multiclass else shares[:, 1],
        error=np.where(np.isnan(actual), np.nan, 1 - given_to_actual),
    )


def experiment_predictions(experiment: Experiment) -> pd.DataFrame:
    """With two classes, `out_of_bag` is a training row's probability from bags that left it out."""
    model, rows = experiment.model, experiment.rows
    table = prediction_table(score_rows(model, rows), rows.values, experiment.roles)
    if model.is_binary and experiment.out_of_bag is not None:
        is_training = experiment.roles == ROLES.index(TRAINING)
        chances = Predictions(model, experiment.out_of_bag).probabilities[:, 1]
        table.loc[is_training, "out_of_bag"] = chances
    return table


def read_predictions(folder: Path, model: Model, data: pd.DataFrame) -> pd.DataFrame:
    """Predicted classes follow the model's present cut-off, and risks its present horizon."""
    table = read_frame(folder / "rows.parquet")
    if model.is_survival:
        return table.assign(predicted=Predictions(model, table[["score"]].to_numpy()).values)
    if model.is_binary:
        return table.assign(predicted=(table["probability"] > model.cutoff).astype(np.int8))
    if (blank := table["predicted"].isna()).any():
        # The first release stored no prediction for an exposure of zero.
        predicted = table["predicted"].copy()
        predicted[blank] = score(model, data[blank]).values
        return table.assign(predicted=predicted, error=predicted - table["actual"])
    return table

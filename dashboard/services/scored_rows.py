"""A stored model with its data set's rows, and its prediction for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.datasets import read_frame
from dashboard.storage.errors import no_data_set
from dashboard.storage.predictions import read_predictions
from dashboard.storage.records import ScoreRun
from dashboard.storage.results import ScoreResult
from ebm_engine import Counterfactual, Performance
from ebm_engine.arrays import Flags, Ints
from ebm_engine.data import Rows, rows_by_recipe, with_changes, with_formula_columns
from ebm_engine.evaluation import best_cutoff
from ebm_engine.explain import RowAccount, account_for_row, find_counterfactuals
from ebm_engine.model import (
    Model,
    Recipe,
    amount_text,
    at_horizon,
    axis_title,
    class_titles,
    times_and_events,
)
from ebm_engine.scoring import Outputs, ReasonStyle, score, score_rows
from ebm_engine.studies import ROLES, TEST, TRAINING, with_cutoff
from ebm_engine.text import as_number, cell_text, number_text

ALL, WORST, TOO_HIGH, TOO_LOW = "all", "worst", "too-high", "too-low"
NEW = "new"
SETS = (*ROLES, NEW)


def _at(model: Model, time: str | None) -> Model:
    return at_horizon(model, as_number(time)) if time and model.is_survival else model


@dataclass(frozen=True)
class ScoredRows:
    model: Model
    data: pd.DataFrame
    predictions: pd.DataFrame
    identifier: str | None
    recipe: Recipe | None

    @classmethod
    def of(cls, workspace: Workspace, model_id: str, at: str | None = None) -> "ScoredRows":
        """A survival model gives risks by the time `at`, if the address names one."""
        record = workspace.models.get(model_id)
        if record.data is None:
            raise no_data_set()
        table = workspace.datasets.table(record.data, record.reading)
        identifier = next(
            (column.name for column in table.columns if column.type == "identifier"), None
        )
        model = _at(workspace.models.as_explained(model_id), at)
        data = with_formula_columns(model, table.frame)
        predictions = read_predictions(workspace.models.folder(model_id), model, data)
        recipe = model.recipe if model.schema.formulas else record.recipe
        return cls(model, data, predictions, identifier, recipe)

    @classmethod
    def at(cls, workspace: Workspace, ids: Mapping[str, Any]) -> "ScoredRows":
        """Give the rows of the "scored" run, if the ids name one, or else the model's own."""
        if "scored" not in ids:
            return cls.of(workspace, ids["model"], ids.get("at"))
        if workspace.runs.get_as(ids["scored"], ScoreRun).model != ids["model"]:
            raise WorkspaceError("These rows were scored by another model.")
        model = _at(workspace.models.as_explained(ids["model"]), ids.get("at"))
        folder = workspace.runs.folder(ids["scored"])
        result = workspace.runs.status(ids["scored"]).result
        identifier = result.identifier if isinstance(result, ScoreResult) else None
        data = read_frame(folder / "table.parquet")
        return cls(model, data, read_predictions(folder, model, data), identifier, None)

    def every(self) -> Rows:
        file = self.model.schema.training_file
        assert self.recipe and file
        return rows_by_recipe(self.data, self.recipe, file)

    def having(self, *roles: str) -> Flags:
        return np.isin(self.predictions["role"], [SETS.index(role) for role in roles])

    def known(self, *roles: str) -> Rows:
        return self.every().take(self.having(*roles))

    def performance(self) -> Performance:
        return Performance(self.model, self.known(TEST))

    def suggest_cutoff(self, costs: tuple[float, float] | None) -> float:
        if "out_of_bag" not in self.predictions:
            raise WorkspaceError(
                "This model has no out-of-bag predictions, as its validation share was 0."
            )
        rows, chances = self.known(TRAINING), self.predictions["out_of_bag"][self.having(TRAINING)]
        return best_cutoff(rows.codes == 1, chances.to_numpy(), rows.weights_or_ones, costs)

    def store_cutoff(self, workspace: Workspace, model_id: str, cutoff: float) -> None:
        parts = self.known(TRAINING), self.known(TEST)
        with workspace.models.locked(model_id):
            model = with_cutoff(workspace.models.model(model_id), cutoff, *parts)
            workspace.models.rewrite(model_id, model)

    def costs_at(self, cutoffs: Sequence[float], costs: tuple[float, float]) -> list[float]:
        """Add up the weighted cost of the mistakes on the test rows, at each cut-off."""
        rows = self.known(TEST)
        outputs, is_positive = score_rows(self.model, rows), rows.codes == 1
        if_wrong = rows.weights_or_ones * np.where(is_positive, costs[1], costs[0])
        return [
            float(if_wrong[outputs.at_cutoff(cutoff).class_positions != rows.codes].sum())
            for cutoff in cutoffs
        ]

    def frame(self) -> pd.DataFrame:
        """Names can repeat, so refer to columns by position."""
        predictions, names = self.predictions, pd.Index(class_titles(self.model))
        front = {
            "Row": np.arange(1, len(predictions) + 1),
            "Set": pd.Categorical.from_codes(predictions["role"], pd.Index(SETS)),
        }
        if self.model.is_survival:
            front["Risk"] = predictions["predicted"].round(4)
        elif self.model.classes is None:
            digits = 5 - int(np.floor(np.log10(np.nanmax(np.abs(predictions["predicted"])) or 1)))
            front |= {"Actual": predictions["actual"]}
            residuals = predictions["actual"] - predictions["predicted"]
            front["Predicted"] = predictions["predicted"].round(max(digits, 0))
            front["Residual"] = residuals.round(max(digits, 0))
        else:
            for part in ("actual", "predicted"):
                front[part.title()] = pd.Categorical.from_codes(
                    predictions[part].fillna(-1).astype(int), names
                )
            heading = "P(predicted)" if self.model.is_multiclass else f"P({names[1]})"
            front[heading] = predictions["probability"].round(4)
        if self.recipe is None:
            empty = ["Set", *["Actual", "Residual"] * bool(predictions["actual"].isna().all())]
            front = {name: column for name, column in front.items() if name not in empty}
        data = self.data.rename(columns=partial(axis_title, self.model))
        return pd.concat([pd.DataFrame(front, copy=False), data], axis=1)

    def choose(self, role: str, shortcut: str, among: Flags | None = None) -> Ints:
        """List the rows that match, with the worst first if a shortcut is on."""
        predictions = self.predictions
        kept = self.having(*(SETS if role == ALL else [role])) & (True if among is None else among)
        if shortcut == ALL:
            return np.flatnonzero(kept)
        miss = (predictions["predicted"] - predictions["actual"]).to_numpy()
        wrong = {WORST: np.abs(miss) > 0, TOO_HIGH: miss > 0, TOO_LOW: miss < 0}[shortcut]
        rows = np.flatnonzero(kept & wrong)
        return rows[np.argsort(-np.abs(predictions["error"].to_numpy()[rows]), kind="stable")]

    def outputs(self, row: int, changes: Mapping[str, Any] | None = None) -> Outputs:
        return score(self.model, with_changes(self.model, self.data.iloc[[row]], changes or {}))

    def account(
        self,
        row: int,
        klass: int | None,
        style: ReasonStyle | None,
        changes: Mapping[str, Any] | None = None,
    ) -> RowAccount:
        return account_for_row(self.outputs(row, changes), klass, style)

    def counterfactuals(
        self, row: int, goal: Any, allowed: Mapping[str, str | None], most: int
    ) -> list[Counterfactual]:
        """Take the training rows as what is possible. A scored file has only its own."""
        seen = self.data if self.recipe is None else self.data[self.having(TRAINING)]
        own = self.data.iloc[[row]]
        return find_counterfactuals(self.model, own, goal, allowed, most, seen=seen)

    def position(self, number: str | None) -> int | None:
        """Find the row with this number, if there is one."""
        digits = (number or "").replace(",", "")
        is_valid = digits.isdecimal() and len(digits) < 20 and 0 < int(digits) <= len(self.data)
        return int(digits) - 1 if is_valid else None

    def no_such_row(self, name: str) -> str:
        return f"There is no such row as {name[:40]}. Rows go from 1 to {len(self.data):,}."

    def actual(self, row: int) -> str | None:
        value = self.predictions["actual"].iloc[row]
        if np.isnan(value):
            return None
        if self.model.is_survival:
            (time,), (event,) = times_and_events(np.array([value]))
            return f"{'came' if event else 'censored'} at {number_text(time)}"
        return (
            amount_text(self.model, float(value), 6)
            if self.model.classes is None
            else class_titles(self.model)[int(value)]
        )

    def title(self, row: int) -> str:
        parts = [f"Row {row + 1:,}", SETS[self.predictions["role"].iloc[row]]]
        if self.identifier:
            parts.insert(1, f"{self.identifier} {cell_text(self.data[self.identifier].iloc[row])}")
        return " · ".join(parts)

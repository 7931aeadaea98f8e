"""The record of how new rows differ from the training rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ebm_engine.evaluation.drift.sentences import check_sentences

Line = Sequence[Any]
_TEXT, _COUNT, _NUMBER = "str", "int64", "float64"
_ENDS = ("lowest", "highest", "training_lowest", "training_highest")
_MEANS = dict.fromkeys(("training", "new", "shift"), _NUMBER)
_TABLES = {
    "missing_columns": {"column": _TEXT, "nearest": _TEXT},
    "unseen_levels": {"feature": _TEXT, "level": _TEXT, "rows": _COUNT, "nearest": _TEXT},
    "out_of_range": {"feature": _TEXT, "below": _COUNT, "above": _COUNT}
    | dict.fromkeys(_ENDS, _NUMBER)
    | {"range": _TEXT, "training_range": _TEXT, "unusual": "bool"},
    "new_missing": {"feature": _TEXT, "rows": _COUNT},
    "drift": {"feature": _TEXT, "psi": _NUMBER, "moved": _NUMBER, "label": _TEXT},
    "groups": {"feature": _TEXT, "group": _TEXT, "training": _NUMBER, "new": _NUMBER},
    "mean_scores": {"class": _TEXT, **_MEANS},
    "shifts": {"class": _TEXT, "term": _TEXT, **_MEANS, "share": _NUMBER},
    "captions": dict.fromkeys(("name", "code", "title", "unit"), _TEXT),
}


@dataclass(frozen=True, eq=False, repr=False)
class DataCheck:
    """How new rows differ from those that a model was trained on. `sentences()` sums it up.

    Attributes
    ----------
    rows : int
    missing_columns : DataFrame
        Each `column` that the model needs and the rows lack, and the `nearest` name that they have.
    unseen_levels : DataFrame
        `feature`, `level`, `rows` and the `nearest` level in training. A feature's 20 commonest
        are listed; a line without a level then counts the rest.
    out_of_range : DataFrame
        For each `feature` that leaves its training range: rows `below` and `above` it; `lowest`,
        `highest`, `training_lowest` and `training_highest` (dates as seconds since 1970); `range`
        and `training_range` as text; and `unusual`, which is False if chance explains it.
    new_missing : DataFrame
        Each `feature` that was never missing in training, and the `rows` in which it now is.
    drift : DataFrame
        Each `feature`, highest `psi` (population stability index) first. `moved` is the share of
        rows that would have to change group to match training. `label` is "large", "moderate",
        "stable" or "too few rows".
    groups : DataFrame
        What drift compares: for each `feature` and `group`, its share of `training` and `new` rows.
    mean_scores : DataFrame
        The mean score in `training` and in the `new` rows, and its `shift`, without weights or
        exposure. `class` is the one that the score is about; with three or more, each has a line.
    shifts : DataFrame
        The same for each `term`'s contribution, largest first, with its `share` of the class's
        shift. The terms' shifts add up to that. Both tables are empty if a feature is absent.
    captions : DataFrame
        The model's wording, which the sentences use: the `title` and `unit` of a column's or a
        term's `name`, or the `title` of a column's `code`. It is empty unless the user gave any.
    """

    rows: int
    missing_columns: pd.DataFrame
    unseen_levels: pd.DataFrame
    out_of_range: pd.DataFrame
    new_missing: pd.DataFrame
    drift: pd.DataFrame
    groups: pd.DataFrame
    mean_scores: pd.DataFrame
    shifts: pd.DataFrame
    captions: pd.DataFrame

    def sentences(self) -> list[str]:
        """Sum the check up.

        Returns
        -------
        list of str
            The main points, worst first. Rows like the training rows give none.
        """
        return check_sentences(self)

    def as_dict(self) -> dict[str, Any]:
        """Turn the check into plain values, for JSON.

        Returns
        -------
        dict
            The number of rows, and each table as a list of records.
        """
        tables = {name: getattr(self, name).to_dict("records") for name in _TABLES}
        if self.captions.empty:
            del tables["captions"]
        return {"rows": self.rows} | {
            name: [{key: _plain(value) for key, value in line.items()} for line in lines]
            for name, lines in tables.items()
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a check.

        Parameters
        ----------
        stored : dict
            What `as_dict` gave.

        Returns
        -------
        DataCheck
            The same check.
        """
        stored = {"captions": [], **stored}
        tables = {
            name: [[line[column] for column in columns] for line in stored[name]]
            for name, columns in _TABLES.items()
        }
        return cls._from_lines(stored["rows"], **tables)

    @classmethod
    def _from_lines(cls, rows: int, **lines: Sequence[Line]) -> Self:
        tables = {
            name: pd.DataFrame(list(lines[name]), columns=list(types), dtype=object).astype(types)
            for name, types in _TABLES.items()
        }
        return cls(rows, **tables)

    def __repr__(self) -> str:
        points = self.sentences() or ["Nothing stands out."]
        return "\n- ".join([f"DataCheck of {self.rows:,} row(s)", *points])


def _plain(value: Any) -> Any:
    """Make a value fit for JSON, which has no NaN or infinity."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value

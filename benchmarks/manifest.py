"""A folder of tables with a `manifest.json`, as docs/performance.md describes."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.learners import Rows


def entries(folder: Path, only: list[str] | None = None) -> list[dict[str, Any]]:
    listed = json.loads((folder / "manifest.json").read_text("utf-8"))
    return [entry for entry in listed if not only or entry["name"] in only]


def load(folder: Path, entry: dict[str, Any]) -> Rows:
    """Every learner gets the same frame: text as categories, and names that LightGBM accepts."""
    table = pd.read_csv(folder / entry["file"], na_values=[" "]).drop(columns=entry.get("drop", []))
    y, classifying = table.pop(entry["target"]), entry["task"] != "regression"
    exposure = entry.get("exposure", "Exposure")
    exposures = table.pop(exposure) if exposure in table else None
    levels = [*table.select_dtypes(exclude="number"), *entry.get("nominal", [])]
    flags = dict.fromkeys(table.select_dtypes(bool), str)  # XGBoost takes no such categories
    table = table.astype(flags).astype(dict.fromkeys(levels, "category"))
    table.columns = [
        f"{at}_{re.sub(r'[^A-Za-z0-9]', '_', name)}" for at, name in enumerate(table.columns)
    ]
    return Rows(
        table,
        pd.Series(pd.factorize(y, sort=True)[0]) if classifying else y,
        classifying,
        exposures,
    )


def load_as_recorded(folder: Path, entry: dict[str, Any]) -> Rows:
    """Read a table as it was for the recorded losses, with its dates and its codes as such."""
    table = pd.read_csv(folder / entry["file"], na_values=[" "], parse_dates=entry.get("dates"))
    table = table.drop(columns=entry.get("drop", []))
    y, classifying = table.pop(entry["target"]), entry["task"] != "regression"
    for name in entry.get("nominal", []):
        table[name] = table[name].astype(str).astype("category")
    return Rows(table, y, classifying)


def split(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    strata = rows.y if rows.classifying else None
    training, test = train_test_split(
        np.arange(len(rows.y)), test_size=0.25, random_state=seed, stratify=strata
    )
    return rows.take(training), rows.take(test)

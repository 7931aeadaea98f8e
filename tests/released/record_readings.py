"""Writes the frozen files on how a release read values. Every row in them is simulated here.

Run it as record.py is run. It made 6bd4e4f-readings/, which must never be written again.
"""

import shutil
import sys
import tempfile
from datetime import time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from dashboard._cli import main
from dashboard._workspace import Workspace

from ebm_engine import ExplainableBoostingRegressor

ROWS = 120
SMALL = {"outer_bags": 2, "interactions": 0, "max_bins": 16}


def written_table(rng):
    """Columns that the release read otherwise than they are meant, each with an effect."""
    row = np.arange(ROWS)
    sizes, steps = rng.uniform(100, 900, (4, ROWS)).round(1), rng.integers(0, 6, (4, ROWS))
    table = {
        "volume": [f"{size}K" if at % 40 else "1.2M" for at, size in enumerate(sizes[0])],
        "balance": [f"{size} DR" if at % 3 else f"{size}" for at, size in enumerate(sizes[1])],
        "rate": [f"{size}" if at % 30 else f"{size} p" for at, size in enumerate(sizes[2])],
        "price": [f"${size}K" for size in sizes[3]],
        "month": [f"01/{1 + at % 12:02d}/{2020 + at // 60}" for at in row],
        "start": [f"{8 + step:02d}:30" for step in steps[0]],
        "trip": [f"{1 + step}h 15m" for step in steps[1]],
    }
    effects = sizes.sum(axis=0) / 200 + steps[:2].sum(axis=0) + row % 12
    return pd.DataFrame(table).assign(y=(effects + rng.normal(size=ROWS)).round(2))


def python_table():
    steps = np.arange(ROWS) % 5
    return pd.DataFrame(
        {
            "start": [time(8 + step) for step in steps],
            "trip": pd.Series([timedelta(hours=at % 7) for at in range(ROWS)], dtype=object),
            "wait": pd.to_timedelta(np.arange(ROWS) % 11, unit="min"),
            "quarter": pd.period_range("2020Q1", periods=8, freq="Q").repeat(ROWS // 8),
            "dose": pd.Categorical((np.arange(ROWS) % 3 / 10).astype(np.float32)),
            "code": [f"1_{at % 4}" for at in range(ROWS)],
        }
    )


def record(folder):
    folder.mkdir()
    table, model = folder / "table.csv", folder / "model.json"
    written_table(np.random.default_rng(0)).to_csv(table, index=False)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    assert main(["train", str(table), "--target=y", f"--out={model}", *flags]) == 0
    assert main(["predict", str(model), str(table), f"--out={folder / 'scored.csv'}"]) == 0

    X = python_table()
    y = sum(np.arange(ROWS) % period for period in (3, 4, 5, 7, 11)) + np.arange(ROWS) // 15
    fitted = ExplainableBoostingRegressor(**SMALL).fit(X, y)
    fitted.save(folder / "python_model.json")
    X.to_parquet(folder / "python_table.parquet")
    np.savetxt(folder / "python_predictions.txt", fitted.predict(X))

    with tempfile.TemporaryDirectory() as root:
        Workspace(Path(root)).datasets.add("table.csv", lambda path: shutil.copy(table, path))
        shutil.make_archive(folder / "workspace", "zip", root)


if __name__ == "__main__":
    record(Path(sys.argv[1]))

"""`ebm predict --reasons 3` on simulated files, beside pandas reading and writing the same."""

import argparse
import contextlib
import io
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.processes import in_own_process, peak_megabytes
from benchmarks.report import markdown_table, publish

_TRAINING_ROWS = 50_000
_CONTRACTS = np.array(["Month-to-month", "One year", "Two year", "No service", "Zürich", None])


def simulated_customers(rows: int, seed: int) -> pd.DataFrame:
    """An identifier, eight decimals, three counts, six texts, a date and the target."""
    rng = np.random.default_rng(seed)
    numbers, counts = rng.normal(size=(8, rows)), rng.poisson([[3], [40], [900]], (3, rows))
    levels, towns = rng.integers(len(_CONTRACTS), size=(5, rows)), rng.integers(200, size=rows)
    score = np.sin(numbers[:4]).sum(axis=0) + numbers[4] * numbers[5] + np.cos(towns) / 2
    score += (counts[0] - 3) / 3 + (levels[0] - levels[1]) / 3
    table = pd.DataFrame(
        {
            "customer": [f"C-{row:07d}" for row in range(rows)],
            **{f"x{at}": (50 + 30 * column).round(4) for at, column in enumerate(numbers)},
            **{f"n{at}": column for at, column in enumerate(counts)},
            **{f"text{at}": _CONTRACTS[column] for at, column in enumerate(levels)},
            "town": np.array([f"Town {town}" for town in range(200)])[towns],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(2000, size=rows), "D"),
            "left": np.where(score + rng.logistic(size=rows) > 1, "yes", "no"),
        }
    )
    return table.assign(x7=table["x7"].mask(rng.random(rows) < 0.1))


def _ebm(*arguments: object) -> None:
    from dashboard.cli import main

    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        status = main([str(argument) for argument in arguments])
    if status:
        raise RuntimeError(said.getvalue())


def _prepare(folder: Path, rows: int) -> None:
    simulated_customers(_TRAINING_ROWS, 0).to_csv(folder / "training.csv", index=False)
    _ebm("train", folder / "training.csv", "--target", "left", "--out", folder / "model.json")
    simulated_customers(rows, 1).to_csv(folder / "new.csv", index=False)


def _predict(folder: Path) -> tuple[float, float]:
    """The time includes importing the package and reading the model."""
    files, start = (folder / "model.json", folder / "new.csv"), time.perf_counter()
    _ebm("predict", *files, "--reasons", 3, "--out", folder / "scored.csv")
    return time.perf_counter() - start, peak_megabytes()


def _set_scores_aside(folder: Path) -> None:
    scored = pd.read_csv(folder / "scored.csv")
    scored.loc[:, "prediction":].to_parquet(folder / "scores.parquet")


def _read_and_write(folder: Path) -> tuple[float, float]:
    """pandas is handed the scores before its clock starts."""
    scores, start = pd.read_parquet(folder / "scores.parquet"), time.perf_counter()
    table = pd.concat([pd.read_csv(folder / "new.csv"), scores], axis=1)
    table.to_csv(folder / "pandas.csv", index=False)
    return time.perf_counter() - start, peak_megabytes()


def _line(rows: int, repeats: int) -> list[str]:
    with TemporaryDirectory() as name:
        in_own_process(_prepare, folder := Path(name), rows)
        megabytes = (folder / "new.csv").stat().st_size / 1e6
        own = np.min([in_own_process(_predict, folder) for _ in range(repeats)], axis=0)
        in_own_process(_set_scores_aside, folder)
        peer = np.min([in_own_process(_read_and_write, folder) for _ in range(repeats)], axis=0)
    ratio = own / peer
    figures = [f"{own[0]:.1f}", f"{ratio[0]:.2f}", f"{own[1]:.0f}", f"{ratio[1]:.2f}"]
    return [f"{rows:,}", f"{megabytes:.0f}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[250_000, 1_000_000, 3_000_000])
    parser.add_argument("--repeats", type=int, default=3, help="the best of these counts")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    lines = [_line(rows, given.repeats) for rows in given.rows]
    heading = ["Rows", "File, MB", "ebm predict, s", "÷ pandas", "Peak memory, MB", "÷ pandas"]
    publish("scoring", markdown_table(heading, lines), write=given.write)


if __name__ == "__main__":
    main()

"""Writes the frozen models of cells that later readers take otherwise. Every row is simulated here.

Run it as record.py is run. It made 6bd4e4f-cells/, which must never be written again.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from dashboard._cli import main


def record(path, *flags):
    model, scored = path.with_suffix(".json"), path.with_suffix(".scored")
    settings = ["--interactions", "0", "--max-bins", "8"]
    main(["train", str(path), "--target", "y", "--out", str(model), *settings, *flags])
    main(["predict", str(model), str(path), "--out", str(scored)])


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    rng = np.random.default_rng(0)
    first, second = rng.integers(1, 60, (2, 120))
    y = ((first + second) / 10 + rng.normal(0, 0.1, 120)).round(2)

    trips = {"typed": first.astype("m8[s]"), "coded": second.astype("m8[s]")}
    table = pd.DataFrame({name: one.astype("m8[ms]") for name, one in trips.items()})
    table.assign(y=y).to_parquet(path := folder / "ticks.parquet")
    record(path, "--type", "typed", "number", "--missing", "coded", "3000")

    prices = [f"${size}" if row % 40 else f"'-${size}" for row, size in enumerate(first)]
    sizes = [f"{size}" if row % 40 else f"'-{size}" for row, size in enumerate(second)]
    table = pd.DataFrame({"price": prices, "size": sizes, "y": y})
    table.to_csv(path := folder / "guarded.csv", index=False)
    record(path)

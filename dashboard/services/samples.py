"""The one-click samples."""

import runpy
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dashboard.folders import SAMPLES as FOLDER
from dashboard.storage.datasets import Datasets
from ebm_engine.model import ColumnRule, ReadOptions


@dataclass(frozen=True)
class Sample:
    """`suggested` fills in the Train page. A sample without a `file` is generated."""

    name: str
    about: str
    file: str | None
    suggested: dict[str, Any]
    options: ReadOptions = field(default_factory=ReadOptions)


_LICENSES = ("Novice", "Rookie", "L3", "L2", "L1", "Pro")
SAMPLES = {
    "kart": Sample(
        "Kart racing licences",
        "Simulated, 10,000 players. Who holds L2 or above? Two race times act together.",
        "kart_licenses_simulated.csv",
        {"target": "license", "positive": _LICENSES[3:]},
        ReadOptions(columns={"license": ColumnRule(order=_LICENSES)}),
    ),
    "pneumonia": Sample(
        "Pneumonia deaths",
        "Simulated, 5,000 patients. Look at pf_ratio: something odd happens at 300.",
        "pneumonia_simulated.csv",
        {"target": "died"},
    ),
    "credit": Sample(
        "Loan defaults",
        "Simulated, 8,000 loans. Make a ratio, band it, and hand over a scorecard.",
        "credit_simulated.csv",
        {"target": "defaulted", "time": "applied"},
    ),
    "motor": Sample(
        "Motor claims",
        "Simulated, 20,000 policies with their years insured. Hand over a rating table.",
        "motor_simulated.csv",
        {"target": "claims", "task": "regression", "exposure": "years_insured"},
    ),
    "relapse": Sample(
        "Time to relapse",
        "Simulated, 3,000 patients, most still well when last seen. Read a five-year risk.",
        "relapse_simulated.csv",
        {"target": "months", "task": "regression", "event": "relapse", "horizon": 60},
    ),
    "breast-cancer": Sample(
        "Breast cancer",
        "Real, 569 biopsies from Wisconsin (Wolberg, Street and Mangasarian).",
        "breast_cancer.csv",
        {"target": "diagnosis"},
    ),
    "diabetes": Sample(
        "Diabetes progression",
        "Real, 442 patients, with a number to predict (Efron, Hastie, Johnstone and Tibshirani).",
        "diabetes.csv",
        {"target": "progression"},
    ),
    "million": Sample(
        "A million rows",
        "Simulated when you click. It trains for long enough to watch, stop or cancel.",
        None,
        {"target": "outcome"},
    ),
}


def open_sample(datasets: Datasets, key: str) -> str:
    """Give the id of the sample's data set, which is added the first time."""
    sample = SAMPLES[key]
    for item in datasets.items():
        if item.sample == key:
            return item.id

    def write(path: Path) -> None:
        if sample.file is None:
            runpy.run_path(str(FOLDER / "generate.py"))["large_table"]().to_parquet(
                path, index=False
            )
        else:
            shutil.copyfile(FOLDER / sample.file, path)

    return datasets.add(
        sample.name,
        write,
        sample.options,
        sample=key,
        description=sample.about,
        suggested=sample.suggested,
    )

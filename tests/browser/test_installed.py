"""The product, installed from a wheel and used away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from analyst import Analyst
from serving import serving

PROJECT = Path(__file__).parent.parent.parent


def test_a_wheel_serves_trains_and_predicts(browser, tmp_path):
    target = tmp_path / "installed"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target"]
    subprocess.run([sys.executable, "-m", *install, target, PROJECT], check=True)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    where = [sys.executable, "-c", "import dashboard.folders as found; print(found.SAMPLES)"]
    samples = Path(subprocess.check_output(where, text=True, **away).strip())
    assert samples.is_relative_to(target)

    ebm = target / "bin" / "ebm"
    with serving(tmp_path / "workspace", [ebm, "serve"], **away) as (address, _):
        analyst = Analyst(browser, address)
        analyst.open()
        analyst.click(".sample-diabetes")
        analyst.sees("442 rows", "#data-size")
        analyst.go_to("train")
        analyst.find("#train").click()
        # Kernels in a new place are compiled anew.
        analyst.sees("Compiling the engine", "#run-stages")
        analyst.sees("Trained in", "#run-result", seconds=180)
        analyst.plot("loss", "RMSE")
        analyst.driver.get("about:blank")

    table = samples / "breast_cancer.csv"
    subprocess.run([ebm, "train", table, "--target", "diagnosis", "--out", "m"], check=True, **away)
    subprocess.run([ebm, "predict", "m", table, "--out", "scored.csv"], check=True, **away)
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert (scored["prediction"] == scored["diagnosis"]).mean() > 0.95

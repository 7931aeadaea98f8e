"""The example and the main benchmark still run, and report real figures."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import simulated
from lightgbm import LGBMClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from benchmarks import manifest, tables
from ebm_engine import ExplainableBoostingClassifier


def test_the_tuning_example(tmp_path, monkeypatch, capsys):
    page = tmp_path / "page.html"
    monkeypatch.setattr(sys, "argv", ["tune", "--trials", "2", "--page", str(page)])
    example = Path(__file__).parent.parent / "examples" / "tune_kart_licenses.py"
    runpy.run_path(str(example), run_name="__main__")
    f1 = dict(re.findall(r"^(\w+) +0\.\d+ +(0\.\d+)$", capsys.readouterr().out, re.MULTILINE))
    assert list(f1) == ["EBM", "LightGBM", "XGBoost"]
    assert float(f1["EBM"]) > float(f1["LightGBM"]) - 0.02
    assert "Row 9: predicted" in page.read_text("utf-8")


def test_the_screenshot_script_starts_outside_the_tests():
    command = [sys.executable, "-m", "docs.screenshots", "--help"]
    assert "--out" in subprocess.check_output(command, cwd=Path(__file__).parent.parent, text=True)


def test_the_table_benchmark_reports_the_test_loss(tmp_path, monkeypatch, capsys):
    X, y = simulated.classification(800)
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    entry = {"name": "t", "file": "t.csv", "target": "y", "task": "binary"}
    (tmp_path / "manifest.json").write_text(json.dumps([entry]))
    monkeypatch.setattr(sys, "argv", ["tables", str(tmp_path)])
    monkeypatch.setattr(tables, "_slow_peers", lambda *_: [])
    tables.main()

    X, test_X, y, test_y = train_test_split(X, y, test_size=0.25, random_state=0, stratify=y)
    ours = log_loss(test_y, ExplainableBoostingClassifier().fit(X, y).predict_proba(test_X))
    training, test = manifest.split(manifest.load(tmp_path, entry), 0)
    peer = LGBMClassifier(verbose=-1).fit(training.X, training.y)
    theirs = log_loss(test_y, peer.predict_proba(test.X))
    cells = capsys.readouterr().out.splitlines()[2].split(" | ")
    assert float(cells[3].partition(";")[0]) == pytest.approx(ours / theirs, abs=1e-3)

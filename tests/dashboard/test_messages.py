"""What is printed about a wide or messy table stays short, and a printed remedy works."""

import re
import shlex

import numpy as np
import pytest
import simulated

from dashboard.cli import main
from ebm_engine import DataWarning, ExplainableBoostingRegressor, ParameterError


@pytest.fixture
def train(tmp_path, capsys):
    def run(frame, *flags, **form):
        frame.to_csv(path := tmp_path / "table.csv", index=False, **form)
        files = str(path), "--out", str(tmp_path / "model.json")
        assert main(["train", *files, "--target", "amount", "--interactions", "0", *flags]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ","}])
def test_the_printed_remedies_remove_their_findings(train, form):
    X, y = simulated.regression(600)
    X.loc[::8, "slope"], X.loc[1::8, "step"] = 99.99, -200
    frame = X.assign(amount=y, **{"final amount": 2 * y}).round(2)
    remedies = re.findall(r"Remedy: (.*)", train(frame, **form))
    assert len(remedies) == 3
    printed = train(frame, *shlex.split(" ".join(remedies)), **form)
    assert not re.search("Leak|Suspicious", printed)


def test_many_notes_are_counted_but_every_remedy_is_shown(train):
    X, y = simulated.regression(600)
    rng = np.random.default_rng(0)
    for number in range(8):
        capped = rng.uniform(0, 10, 600).clip(max=9)
        X[f"sensor {number}"] = np.where(rng.random(600) < 0.1, -200, capped)
    printed = train(X.assign(amount=y))
    assert printed.count("Remedy: --missing 'sensor") == 8
    lines = re.findall(r"- Capped: (.*)", printed)
    assert len(lines) == 6
    assert lines[-1].startswith("3 more, in ")
    assert set(re.findall(r"sensor \d", " ".join(lines))) == set(X.filter(like="sensor"))


def test_inspect_shortens_long_levels(saved, capsys):
    rows = "".join(f"{letter * 200},{len(letter)}\n" for letter in "abcabc")
    assert main(["inspect", str(saved(f"address,size\n{rows}"))]) == 0
    assert max(map(len, capsys.readouterr().out.splitlines())) <= 100


def test_a_warning_names_three_columns_and_counts_the_rest():
    X, y = simulated.regression(200)
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    with pytest.warns(DataWarning, match=r"'slope' is far.* used\. 2 more column"):
        ebm.predict(X.assign(wave=99, step=99, slope=99, noise=99, colour="pink"))


def test_a_mistyped_feature_in_a_parameter_gets_its_nearest():
    with pytest.raises(ParameterError, match="nearest: 'slope'"):
        ExplainableBoostingRegressor(exclude=["slop"]).fit(*simulated.regression(50))

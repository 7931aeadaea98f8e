"""Every format gives the intervals, and the survival, that scoring gives."""

import runpy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from engine.export.databases import connected
from engine.export.running import onnx_results, recalculated, values
from engine.test_intervals import houses
from engine.test_survival import patients

from ebm_engine import score_table, train_table
from ebm_engine.export import DIALECTS

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
NAMES = ("any number", "with an exposure", "survival")


@cache
def case(name):
    """Give the estimator, rows for it, the options, and the outputs."""
    X, y, *_ = patients(1500) if name == "survival" else houses(1500)
    options = {"horizon": 4} if name == "survival" else {"interval": 0.8}
    if name == "survival":
        ebm = train_table(X.join(pd.DataFrame(y)), "years", event="died")
    elif name == "any number":
        ebm = train_table(X.assign(price=y), "price", intervals=True)
    else:
        X["years"] = np.resize([0.1, 1, 30], len(X))
        claims = np.random.default_rng(0).poisson(X["years"] * X["area"])
        ebm = train_table(X.assign(claims=claims), "claims", exposure="years", intervals=True)
        X.loc[:2, "years"] = [0, np.nan, -1]
    X.iloc[3, :3] = np.nan
    return ebm, X[:40], options, score_table(ebm, X[:40], **options).iloc[:, X.shape[1] :]


def export(name, format, path, **more):
    case(name)[0].export(format, path, **case(name)[2], **more)
    return path


def check(name, lines):
    found = np.array([[np.nan if one in (None, "") else one for one in line] for line in lines])
    assert found.shape[1] > 1
    np.testing.assert_allclose(found.astype(float), case(name)[3], rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_python_and_onnx(name, tmp_path):
    module, rows = runpy.run_path(export(name, "python", tmp_path / "m.py")), case(name)[1]
    more = module.get("predict_interval") or (lambda row: [module["predict_survival"](row)])
    check(name, [[module["predict"](row), *more(row)] for row in rows.to_dict("records")])
    check(name, np.transpose(onnx_results(export(name, "onnx", tmp_path / "m.onnx"), rows)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql(dialect, tmp_path):
    with connected(dialect) as database:
        for name in NAMES:
            _, rows, _, outputs = case(name)
            database.load(rows, "data", None)
            query = export(name, "sql", tmp_path / "m.sql", dialect=dialect).read_text("utf-8")
            columns, lines = database.run(query)
            assert columns[rows.shape[1] :] == list(outputs)
            check(name, [line[rows.shape[1] :] for line in lines])


def test_excel(tmp_path):
    books = {
        name: (export(name, "excel", tmp_path / f"{name}.xlsx"), case(name)[1]) for name in NAMES
    }
    for name, path in recalculated(books, tmp_path).items():
        headings, example, *lines = values(path, "Many rows")
        places = [headings.index(column) for column in case(name)[3]]
        check(name, [[line[at] for at in places] for line in lines])
        stored = values(books[name][0], "Many rows")[1]
        assert [stored[at] for at in places] == pytest.approx([example[at] for at in places])

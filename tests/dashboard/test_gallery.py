"""The gallery of shapes: on the screen, and as SVG and PDF."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import simulated

from dashboard.charts.gallery import gallery_figure
from dashboard.cli import main
from ebm_engine import EBMError, ExplainableBoostingClassifier, ExplainableBoostingRegressor

ODD = "$a$ <b>&_{x}"
PLANS = {"basic": 1.0, ODD: 2.0, "가격": 0.5}


@pytest.fixture(scope="module")
def prices():
    """A price that is a product: of a plan's factor, e to the size, and 1.5 if there is no size."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.uniform(0, 1, 6000), "noise": rng.uniform(0, 1, 6000)})
    X["plan"] = rng.choice(list(PLANS), len(X), p=[0.5, 0.3, 0.2])
    X.loc[::10, "size"], X.loc[1, "size"] = np.nan, 1e6
    mean = X["plan"].map(PLANS) * np.exp(X["size"].clip(0, 1) - 0.5).fillna(1.5)
    y = pd.Series(100 * mean * rng.gamma(100, 0.01, len(X)), name="price")
    ebm = ExplainableBoostingRegressor(objective="gamma_deviance", interactions=0, outer_bags=4)
    return ebm.fit(X, y).set_captions({"size": "Floor area"}, {"size": "ha"})


def trace(figure, name, mode):
    return next(one for one in figure["data"] if (one.get("name"), one["mode"]) == (name, mode))


def test_shapes_are_relativities_on_one_scale_that_no_tail_sets(prices):
    figure = gallery_figure(prices._model, shapes=2)
    layout = figure["layout"]
    assert layout["yaxis"]["range"] == layout["yaxis2"]["range"] and "yaxis3" not in layout
    assert np.exp(trace(figure, "plan", "markers")["y"]) == pytest.approx([0.5, 1, 2], rel=0.03)
    line = trace(figure, "size", "lines")
    assert max(line["x"]) < 1.5
    assert line["y"] == pytest.approx(np.minimum(line["x"], 1) - 0.5, abs=0.08)
    assert np.exp(trace(figure, "size", "markers")["y"]) == pytest.approx([1.5], rel=0.05)
    ticks = dict(zip(layout["yaxis"]["ticktext"], layout["yaxis"]["tickvals"], strict=True))
    assert ticks["×2"] == pytest.approx(np.log(2))
    assert layout["xaxis"]["ticktext"][-1] == "&#36;a&#36; &lt;b&gt;&amp;_{x}"


def test_the_svg_keeps_names_as_text_in_any_script(prices, tmp_path):
    prices.export("svg", path := tmp_path / "shapes.svg", shapes=2)
    texts = {one.text for one in ElementTree.parse(path).iterfind(".//{*}text")}
    assert {*PLANS, "Floor area (ha)", "against basic", "Relativity for price", "×2"} <= texts
    assert "noise" not in texts


def test_the_command_writes_one_class_as_a_pdf_with_its_fonts(tmp_path, capsys):
    ebm = ExplainableBoostingClassifier(interactions=0).fit(*simulated.multiclass(400))
    ebm.save(model := tmp_path / "model.json")
    command = ["export", str(model), "--out", str(out := tmp_path / "shapes.pdf"), "--format"]
    assert main([*command, "pdf", "--class-label", "low", "--shapes", "4"]) == 0
    assert out.read_bytes().startswith(b"%PDF") and b"/FontFile2" in out.read_bytes()
    assert main([*command, "svg", "--class-label", "low"]) == 0
    assert "grade = low" in out.read_text("utf-8")
    assert main([*command, "pdf", "--shapes", "0"]) == main([*command, "sql", "--shapes", "3"]) == 1
    assert "shapes must be from 1 to 30" in capsys.readouterr().err


def test_a_pdf_is_refused_rather_than_drawn_with_empty_boxes(tmp_path):
    X, y = simulated.regression(300)
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X.rename(columns={"wave": "𓀀𒀀𗀀"}), y)
    with pytest.raises(EBMError, match="Save the gallery as SVG"):
        ebm.export("pdf", path := tmp_path / "shapes.pdf")
    assert not path.exists()

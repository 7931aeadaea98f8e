import numpy as np
import pytest
import simulated

from ebm_engine import DataWarning, ParameterError
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine.text import cell_text

X, y = simulated.classification(pair=1)
X.loc[::10, "step"] = np.nan


@pytest.fixture(scope="module")
def model():
    return Classifier(interactions=2).fit(X, y)


def test_the_summary_lists_every_term_by_importance(model):
    table = model.explain_global().to_frame()
    mean_sizes = dict(zip(model.term_names_, np.abs(model.eval_terms(X)).mean(axis=0), strict=True))
    assert table["term"].tolist() == sorted(mean_sizes, key=mean_sizes.get, reverse=True)
    np.testing.assert_allclose(table["importance"], table["term"].map(mean_sizes))


def test_a_shapes_lines_describe_the_training_rows(model):
    table, effects = model.explain_global().to_frame("step"), model.eval_terms(X)[:, 1]
    for line in table.to_dict("records"):
        inside = (
            X["step"].isna()
            if line["value"] == "missing"
            else X["step"].between(line["from"], line["below"], "left")
        )
        assert inside.sum() == line["rows"]
        assert (y[inside] == "yes").mean() == pytest.approx(line["observed"])
        assert set(effects[inside]) == {line["score"]}
    assert table["rows"].sum() == len(X)


def test_a_rows_lines_sum_to_its_score(model):
    offset = np.linspace(-1, 1, 10)
    table = model.explain_local(X[:10], y[:10], init_score=offset).to_frame()
    np.testing.assert_allclose(
        table.groupby("row")["contribution"].sum(), model.decision_function(X[:10], offset)
    )


def test_multiclass_explanations_take_a_class():
    table, labels = simulated.multiclass(pair=1)
    model = Classifier(interactions=1).fit(table, labels)
    every = model.explain_global().to_frame("wave & slope")
    low = model.explain_global().to_frame("wave & slope", class_label="low")
    assert every[every["class"] == "low"]["score"].tolist() == low["score"].tolist()
    lines = model.explain_local(table[:5]).to_frame()
    assert lines.groupby("row")["class"].first().tolist() == model.predict(table[:5]).tolist()
    figure = model.explain_local(table[:5]).visualize(3, class_label="other")
    assert sum(figure.data[0].x) == pytest.approx(model.decision_function(table[3:4])[0, 2])


def test_an_unknown_term_names_the_nearest(model):
    with pytest.raises(ParameterError, match="nearest: 'wave'"):
        model.explain_global().to_frame("Waves")


def test_the_table_of_many_rows_holds_each_rows_values_terms_and_notes(model):
    rows = X[:40].assign(noise=np.geomspace(1e-7, 1e9, 40) * np.resize([1, -1], 40))
    rows.loc[3, "colour"] = "gold"
    with pytest.warns(DataWarning):
        table = model.explain_local(rows).to_frame().set_index(["row", "term"])
        terms = model.eval_terms(rows)
    for position, name in enumerate(model.term_names_):
        lines = table.xs(name, level="term")
        np.testing.assert_array_equal(lines["contribution"], terms[:, position])
        cells = rows[name.split(" & ")].to_numpy()
        assert lines["value"].tolist() == [", ".join(map(cell_text, one)) for one in cells]
    assert table.loc[(3, "colour"), "note"] == "level not seen in training"
    assert table.loc[(39, "noise"), "note"] == "outside the training range"


def test_no_rows_give_an_empty_table(model):
    empty, full = (model.explain_local(X[:rows]).to_frame() for rows in (0, 1))
    assert (len(empty), empty.dtypes.to_dict()) == (0, full.dtypes.to_dict())

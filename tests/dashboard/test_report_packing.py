"""How a report's figures are drawn together and packed."""

import base64
import gzip
import json

import numpy as np
import simulated

from dashboard.charts.defaults import reader_figure
from dashboard.charts.gallery import gallery_figure
from dashboard.charts.packing import cells, drawing_to_pack, packed
from dashboard.charts.pairs import heatmap_figure
from dashboard.charts.sharing import sharing_work
from ebm_engine import ExplainableBoostingClassifier as Classifier


def unzipped(parts):
    return json.loads(gzip.decompress(base64.b64decode(parts["figures"])))["charts"]


def test_shared_work_changes_no_figure():
    ebm = Classifier(interactions=2, outer_bags=2).fit(*simulated.multiclass(600, pair=1))
    model = ebm._model

    def figures():
        found = []
        for klass in range(len(ebm.classes_)):
            found.append(gallery_figure(model, klass))
            found += [reader_figure(model, at, klass) for at in range(len(model.terms))]
            found.append(heatmap_figure(model, model.terms[-1], klass, for_reading=True))
        return found

    with sharing_work():
        together = figures()
    assert together == figures()


def test_a_later_class_holds_only_what_it_changes():
    def figure(y, *more):
        return {"data": [{"x": [1, 2], "y": y}, *more], "layout": {"height": 9}}

    first = figure([3, 4])
    charts = [[first, figure([3, 5]), figure([3, 4]), figure([3, 4], {"x": []})]]
    assert unzipped(packed(charts)) == [
        [first, [[["data", 0, "y"], [3, 5]]], [], [[["data"], [*first["data"], {"x": []}]]]]
    ]


def test_cells_are_packed_beside_a_name_with_half_a_character():
    values = np.array([[0.5, np.nan]])
    assert cells(values) == [[0.5, None]]
    with drawing_to_pack():
        parts = packed([[{"data": [{"z": cells(values), "name": "cut \ud83d"}]}]])
    [[figure]] = unzipped(parts)
    place = {"packedAt": 0, "width": 4, "shape": [1, 2]}
    assert figure["data"] == [{"z": place, "name": "cut \ud83d"}]
    numbers = np.frombuffer(base64.b64decode(parts["numbers"]), "<f4")
    np.testing.assert_array_equal(numbers, values[0])

"""An ONNX graph of standard operators, in doubles throughout, with an input for each column."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper

from ebm_engine.arrays import Floats
from ebm_engine.export.description import as_lines, describe, expectation
from ebm_engine.export.inputs import CATEGORY, DATE, DURATION, NUMBER, TIME, InputColumn
from ebm_engine.export.onnx.bins import find_bins, is_present
from ebm_engine.export.onnx.graph import ML_DOMAIN, Graph
from ebm_engine.export.scorecard import Lookup, Scorecard, check_limit, make_scorecard
from ebm_engine.model import INTERVAL_NAMES, Model, Spread, Term
from ebm_engine.scoring import input_names

_OPSETS = {"": 20, ML_DOMAIN: 2}
_IR_VERSION = 9
_MOST_BYTES = 2**31 - 1
_ROWS = "rows"
_PREDICTION, _PROBABILITIES = "prediction", "probabilities"
_TYPES = {
    NUMBER: "doubles",
    DATE: "doubles, as seconds since 1970 in UTC",
    TIME: "doubles, as seconds since midnight",
    DURATION: "doubles, as seconds",
    CATEGORY: "strings",
}
_LABEL_TYPES = {
    "b": TensorProto.BOOL,
    "i": TensorProto.INT64,
    "u": TensorProto.INT64,
    "f": TensorProto.DOUBLE,
}


def onnx_model(card: Scorecard) -> bytes:
    if not card.columns:  # only an input can say how many rows there are
        card = make_scorecard(_with_empty_term(card.model))
    renamed = input_names(card.column_names, [_PREDICTION, _PROBABILITIES, *card.more_names, ""])
    names = dict(zip(card.columns, renamed, strict=True))
    graph = Graph(renamed)
    bins = [find_bins(graph, names, item) for item in card.inputs]
    total = partial(_total, graph, bins, graph.add("Shape", names[card.columns[0]]))
    outputs = _outputs(card, graph, total, names)
    size = sum(len(constant.raw_data) for constant in graph.constants)
    check_limit("ONNX", "bytes", size, _MOST_BYTES)
    inputs = [
        helper.make_tensor_value_info(
            name,
            TensorProto.STRING if column.kind == CATEGORY else TensorProto.DOUBLE,
            [_ROWS],
            expectation(card, column, _TYPES),
        )
        for column, name in names.items()
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "ebm", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        ir_version=_IR_VERSION,
        producer_name="EBM Workbench",
        doc_string=as_lines(describe(card, _TYPES, _usage(card, names))),
    )
    return bytes(model.SerializeToString())


def _with_empty_term(model: Model) -> Model:
    axis = np.minimum(np.arange(model.features[0].n_bins), 1)
    zeros = np.zeros((axis.max() + 1, len(model.intercept)))
    counts = np.ones(len(zeros), np.int64)
    return replace(model, terms=(Term((0,), (axis,), zeros, zeros, counts),))


def _usage(card: Scorecard, names: dict[InputColumn, str]) -> list[str]:
    results = f"{_PREDICTION!r} has a value for each row"
    results += "".join(f", as has {name!r}" for name in card.more_names)
    if card.model.classes is not None:
        results += f", and {_PROBABILITIES!r} a column for each class"
    return [
        "Give each column as a tensor of one dimension. NaN and the empty string mean missing. "
        "For a category, write a number as '1' or '1.0', and a boolean as 'True' or 'False'.",
        *(f"The input for {c.name!r} is {name!r}." for c, name in names.items() if name != c.name),
        f"The output {results}.",
    ]


def _total(
    graph: Graph, bins: list[str], rows: str, start: Floats, lookups: Iterable[Lookup]
) -> str:
    """Add the nodes that add up some tables' entries, in shape (rows, classes)."""
    total = graph.add("Expand", start, graph.add("Concat", rows, [1], axis=0))
    for lookup in lookups:
        cells, *second = (bins[position] for position in lookup.inputs)
        if lookup.is_pair:
            rows_start, columns = lookup.cell_offsets
            cells = graph.add(
                "Add", graph.add("Gather", rows_start, cells), graph.add("Gather", columns, *second)
            )
        total = graph.add("Add", total, graph.add("Gather", lookup.cell_scores, cells))
    return total


def _outputs(
    card: Scorecard, graph: Graph, total: Callable[..., str], names: dict[InputColumn, str]
) -> list[ValueInfoProto]:
    classes, scores = card.model.classes, total(card.model.intercept, card.lookups)
    if classes is None:
        score = graph.add("Squeeze", scores, [1])
        if card.exposure:
            offset = _log_exposure(graph, names[card.exposure], card.exposure)
            score = graph.add("Add", score, offset)
        graph.add("Exp" if card.exponentiates else "Identity", score, name=_PREDICTION)
        if card.model.is_survival:
            hazard = graph.add("Mul", graph.add("Exp", score), -card.hazard)
            graph.add("Exp", hazard, name=card.more_names[0])
        elif card.model.spread:
            logs = graph.add("Squeeze", total(np.zeros(1), card.widths), [1])
            _interval(card.model.spread, graph, score, logs)
        results = _PREDICTION, *card.more_names
        return [
            helper.make_tensor_value_info(name, TensorProto.DOUBLE, [_ROWS]) for name in results
        ]
    if card.model.is_multiclass:
        winner = graph.add("ArgMax", scores, axis=1, keepdims=0)
    else:
        is_second = graph.add("Greater", graph.add("Squeeze", scores, [1]), card.threshold)
        winner = graph.add("Cast", is_second, to=TensorProto.INT64)
        scores = graph.add("Mul", scores, [0.0, 1.0])  # whose softmax is the logistic function
    labels = np.array(classes.tolist())
    graph.add("Gather", labels, winner, name=_PREDICTION)
    graph.add("Softmax", scores, axis=1, name=_PROBABILITIES)
    label_type = _LABEL_TYPES.get(labels.dtype.kind, TensorProto.STRING)
    return [
        helper.make_tensor_value_info(_PREDICTION, label_type, [_ROWS]),
        helper.make_tensor_value_info(_PROBABILITIES, TensorProto.DOUBLE, [_ROWS, len(classes)]),
    ]


def _interval(spread: Spread, graph: Graph, score: str, logs: str) -> None:
    passed = graph.add(
        "GreaterOrEqual", graph.add("Unsqueeze", score, [1]), np.append(spread.cuts, np.inf)
    )
    band = graph.add("ReduceSum", graph.add("Cast", passed, to=TensorProto.INT64), [1], keepdims=0)
    width = graph.add("Exp", graph.add("Add", logs, graph.add("Mul", score, spread.power)))
    floor = 0.0 if spread.is_never_negative else -np.inf
    for name, reaches in zip(INTERVAL_NAMES, spread.reaches().T, strict=True):
        reach = graph.add("Mul", graph.add("Gather", reaches, band), width)
        end = graph.add("Add", _PREDICTION, reach)
        graph.add("Where", graph.add("Less", end, floor), floor, end, name=name)


def _log_exposure(graph: Graph, values: str, column: InputColumn) -> str:
    usable = graph.add("And", is_present(graph, values, column), graph.add("Less", values, np.inf))
    return graph.add("Where", usable, graph.add("Log", values), np.nan)  # NaN if negative, too

"""Collecting an ONNX graph's nodes and constants."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

ML_DOMAIN = "ai.onnx.ml"


class Graph:
    """A Graph collects ONNX nodes and constants.

    A tensor is known by its name. Any other argument of a node becomes a constant.
    """

    def __init__(self, taken: Iterable[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._taken, self._count = set(taken), 0
        self._scalars: dict[str, str] = {}

    def add(self, operator: str, *arguments: Any, name: str = "", **attributes: Any) -> str:
        inputs = [a if isinstance(a, str) else self.constant(a) for a in arguments]
        name = name or self._new_name(operator)
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        if isinstance(value, int | float):
            if repr(value) not in self._scalars:
                self._scalars[repr(value)] = self.constant(np.array(value))
            return self._scalars[repr(value)]
        array = np.asarray(value)
        wide = {"i": np.int64, "u": np.int64, "f": np.float64, "U": object}.get(array.dtype.kind)
        name = self._new_name("constant")
        self.constants.append(numpy_helper.from_array(array.astype(wide or array.dtype), name))
        return name

    def _new_name(self, kind: str) -> str:
        while True:
            self._count += 1
            if (name := f"{kind}_{self._count}") not in self._taken:
                return name

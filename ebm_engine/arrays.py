"""Names for the types that recur in signatures: our arrays, and what users may pass."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]
Codes = NDArray[np.uint16]
Labels = NDArray[Any]


class HasColumns(Protocol):
    """HasColumns describes a frame of another library, such as Polars."""

    @property
    def columns(self) -> Any: ...


class Predictor(Protocol):
    def predict(self, X: Any, /) -> Any: ...


TableLike = pd.DataFrame | HasColumns | ArrayLike | Sequence[Sequence[object]]
InitScore = ArrayLike | Predictor
Label = str | float | bool | np.generic
TermKey = str | int | np.integer[Any]
Where = Label | date | Sequence[Label | date | None]

"""Names for the array types that recur in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]
Codes = NDArray[np.uint16]
Labels = NDArray[Any]

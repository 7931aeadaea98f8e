"""What one value looks like in another dtype: 0.3 as a float32, and True as 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ebm_engine.arrays import Floats
from ebm_engine.text import level_name

_BOOLEANS = {"false": "0", "true": "1"}
_BLOCK = 1 << 14  # a block's working stays in the processor's cache
_POWERS = np.array([float(f"1e{power}") for power in range(23)])  # these are exact


def widened(narrow: NDArray[np.floating]) -> Floats:
    """Widen float32 or float16, so that a short decimal stays the same number.

    A plain cast would make 0.7 into 0.699999988, which lies below a cut at 0.7.
    """
    wide, sure = narrow.astype(np.float64), int(np.finfo(narrow.dtype).precision)
    with np.errstate(all="ignore"):
        for start in range(0, len(wide), _BLOCK):
            given, block = narrow[start : start + _BLOCK], wide[start : start + _BLOCK]
            leading = np.floor(np.log10(np.abs(block))).astype(np.intp)
            for digits in (sure + 1, sure):
                scale = _POWERS.take(digits - 1 - leading, mode="clip")
                short = np.rint(given * scale) / scale
                np.copyto(block, short, where=short.astype(narrow.dtype) == given)
    return wide


def level_aliases(levels: Sequence[str]) -> dict[str, str]:
    """Map the names that the levels have in other dtypes to the levels themselves."""
    if all(level.casefold() in _BOOLEANS for level in levels):
        return {
            alias: level
            for level in levels
            for alias in (_BOOLEANS[level.casefold()], level.title())
            if alias not in levels
        }
    if set(levels) <= set(_BOOLEANS.values()):
        return {word.title(): digit for word, digit in _BOOLEANS.items() if digit in levels}
    fractions = [level for level in levels if _is_fraction(level)]
    narrow, known = np.array(fractions, np.float64).astype(np.float32), set(levels)
    return {
        name: level
        for numbers in (narrow.astype(np.float64), widened(narrow))
        for name, level in zip(map(level_name, numbers.tolist()), fractions, strict=True)
        if name not in known and "." in name
    }


def _is_fraction(level: str) -> bool:
    try:
        return abs(number := float(level)) < 2**23 and level_name(number) == level and "." in level
    except ValueError:
        return False

"""Typed records in JSON files.

msgspec checks and converts them, but `json` handles the text: losses and intervals can be NaN or
infinite, which msgspec's own decoder refuses and its encoder turns into null.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from dashboard.storage.errors import damaged_file, read_stored
from dashboard.storage.own_files import PRIVATE_FILE
from ebm_engine.files import patiently, replacing

T = TypeVar("T")
_LATER = ("formulas", "event", "event_level")  # keys of a recipe


def read_json(path: Path) -> dict[str, Any]:
    text = read_stored(path, Path.read_bytes)
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        raise damaged_file(path) from None


def read_record(
    path: Path, kind: type[T], decode_custom: Callable[[type, Any], Any] | None = None
) -> T:
    """Read the file as a `kind`, and ignore the keys that it does not know."""
    try:
        return msgspec.convert(read_json(path), kind, dec_hook=decode_custom)
    except msgspec.ValidationError:
        raise damaged_file(path) from None


def _python_scalar(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"A {type(value).__name__} cannot be stored.")


def as_document(record: object) -> dict[str, Any]:
    document = dict(msgspec.to_builtins(record, enc_hook=_python_scalar))
    if recipe := document.get("recipe"):  # the first release refuses a key that it does not know
        document["recipe"] = {key: one for key, one in recipe.items() if one or key not in _LATER}
    return document


def write_record(path: Path, record: object) -> None:
    text = json.dumps(as_document(record))

    def write() -> None:
        with replacing(path, PRIVATE_FILE) as draft:
            draft.write_text(text, "utf-8")

    patiently(write)

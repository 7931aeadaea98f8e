"""Reading a model file, and refusing one that is foreign, damaged or altered."""

import hashlib
import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ebm_engine.errors import ModelFileError
from ebm_engine.model.file import FORMAT, FORMAT_VERSION, checksum, compact
from ebm_engine.model.file_entries import model_of
from ebm_engine.model.model import Model

_MOST_PARSED_ON_TRUST = 1 << 22
_ENDING, _ROOM_FOR_ENDING = re.compile(rb',"checksum":"([0-9a-f]{64})"}\Z'), 100


def read_model(path: str | PathLike[str], name: str | None = None) -> Model:
    """Read and check a model file. `name` stands for the file in messages."""
    name = name or Path(path).name
    _refuse_large_stranger(Path(path), name)
    content = Path(path).read_bytes()
    is_as_written = _is_as_written(content)
    try:
        document = _parsed(content) if is_as_written else json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ModelFileError(
            f"{name} is damaged or is not a model file: it is not complete JSON ({error})."
        ) from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if not isinstance(version, int) or version < 1:
        raise ModelFileError(f"{name} is not a model file: it has no format_version.")
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{name} has format_version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade ebm-workbench."
        )
    try:
        model, stated = model_of(document), document.pop("checksum")
        is_intact = is_as_written or stated == checksum(compact(document))
    except KeyError as error:
        raise ModelFileError(f"{name} is damaged: it lacks {error}.") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise ModelFileError(f"{name} is damaged: {str(error).rstrip('.')}.") from None
    if not is_intact:
        raise ModelFileError(
            f"{name} was altered after it was saved: its content does not match its checksum."
        )
    return model


def _is_as_written(content: bytes) -> bool:
    """Check the bytes themselves, since writing the document out again takes most of a load."""
    if not (ending := _ENDING.search(content, max(len(content) - _ROOM_FOR_ENDING, 0))):
        return False
    digest = hashlib.sha256(memoryview(content)[: ending.start()])
    digest.update(b"}")
    return digest.hexdigest().encode() == ending[1]


def _parsed(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except msgspec.DecodeError:  # it is the quicker, but refuses text with a lone surrogate
        return json.loads(content)


def _refuse_large_stranger(path: Path, name: str) -> None:
    """Refuse a large file unparsed, unless it opens as a model file does.

    Parsed JSON takes many times its size. The checksum fixes the keys' order, so a model's
    `format` comes first.
    """
    if path.stat().st_size > _MOST_PARSED_ON_TRUST:
        with path.open("rb") as file:
            start = file.read(4096)
        if f'"{FORMAT}"'.encode() not in start.replace(b"\0", b""):  # JSON may be in UTF-16
            raise ModelFileError(f"{name} is not a model file: it does not start like one.")

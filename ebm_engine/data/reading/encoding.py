"""A text file's bytes as UTF-8, which is what the CSV parser takes."""

import codecs
from collections.abc import Iterable, Iterator

import charset_normalizer
import numpy as np
import pyarrow as pa

from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import Bytes, Storage
from ebm_engine.errors import DataError

_LEGACY_ENCODINGS = ["utf-16", "utf-16-le", "cp1252", "cp949", "cp932"]


def as_utf8(
    data: Bytes, encoding: str | None, notes: Notes, storage: Storage, *, may_be_cut: bool
) -> tuple[Bytes, str]:
    """Return the text as UTF-8, perhaps with a byte-order mark, and the encoding that it was in."""
    # UTF-16 can be valid UTF-8 too, but has zero bytes.
    if encoding is None and b"\0" not in data[:8] and all(map(_is_utf8, storage.blocks(data))):
        return data, "utf-8"
    if encoding is None:
        whole = bytes(data)
        storage.release()
        match = charset_normalizer.from_bytes(
            whole, cp_isolation=_LEGACY_ENCODINGS, threshold=1.0, preemptive_behaviour=False
        ).best()
        if match is None:
            raise DataError(
                "The file is binary, or is text in an encoding other than UTF-8, UTF-16, "
                "Windows-1252, CP949 or Shift-JIS. If it is text, name its encoding."
            )
        encoding = codecs.lookup(match.encoding).name
        remark = f"The encoding looks like {encoding}. If text is garbled, name another."
        notes.add(remark, doubt=not match.bom)
    try:
        texts = _decoded(storage.blocks(data), encoding, may_be_cut)
        return storage.join(text.encode() for text in texts), encoding
    except UnicodeError as error:
        raise DataError(f"The file is not in the encoding {encoding} ({error}).") from None


def _decoded(blocks: Iterable[memoryview], encoding: str, may_be_cut: bool) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    yield from map(decoder.decode, map(bytes, blocks))
    # Half a letter leaves a mark, so that a last line with nothing else still counts as a row.
    decoder.errors = "replace" if may_be_cut else "strict"
    yield decoder.decode(b"", final=True)


def _is_utf8(data: memoryview) -> bool:
    """Say whether the bytes are valid UTF-8. Arrow checks this without making a copy."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True

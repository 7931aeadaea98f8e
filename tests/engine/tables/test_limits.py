"""Input past a limit is refused before it is held in memory."""

import gzip
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest

from ebm_engine import DataError, ParameterError, read_table
from ebm_engine.data.reading import containers

FRAME = pd.DataFrame({name: range(100) for name in "abcde"})
WRITERS = {
    "table.csv": FRAME.to_csv,
    "table.csv.gz": FRAME.to_csv,
    "table.csv.zip": FRAME.to_csv,
    "table.xlsx": FRAME.to_excel,
    "table.parquet": FRAME.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("what", "size"), [("ROWS", 100), ("COLUMNS", 5)])
def test_a_limit_admits_exactly_its_size(tmp_path, monkeypatch, name, what, size):
    WRITERS[name](tmp_path / name, index=False)
    monkeypatch.setenv(f"EBM_MAX_{what}", str(size))
    assert read_table(tmp_path / name).frame.shape == (100, 5)
    monkeypatch.setenv(f"EBM_MAX_{what}", str(size - 1))
    with pytest.raises(DataError, match=f"more than {size - 1} {what.lower()}.*EBM_MAX_{what}"):
        read_table(tmp_path / name)


@pytest.mark.parametrize("kind", ["gzip", "zip"])
def test_bytes_are_counted_after_decompression_without_being_held(tmp_path, monkeypatch, kind):
    path, megabyte = tmp_path / "packed", b"1,2\n" * 2**18
    if kind == "gzip":
        path.write_bytes(gzip.compress(megabyte) * 300)
    else:
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("table.csv", "w") as member,
        ):
            member.writelines([megabyte] * 300)
    monkeypatch.setenv("EBM_MAX_BYTES", "200000000")
    tracemalloc.start()
    with pytest.raises(DataError, match="more than 200,000,000 bytes"):
        read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000_000


def test_a_large_packed_file_is_read_from_disk_and_refused_there(saved, monkeypatch):
    monkeypatch.setattr(containers, "_MOST_UNPACKED_IN_MEMORY", 100)
    small = saved(gzip.compress(FRAME.to_csv(index=False).encode()))
    pd.testing.assert_frame_equal(read_table(small).frame, FRAME)
    path = saved(gzip.compress(b"1,2\n" * 2**18) * 100)
    monkeypatch.setenv("EBM_MAX_ROWS", "1000")
    tracemalloc.start()
    with pytest.raises(DataError, match="more than 1,000 rows"):
        read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80_000_000


def test_a_workbook_with_a_stray_far_cell_is_refused_unread(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(DataError, match="limit"):
        read_table(tmp_path / "far.xlsx")


def test_five_thousand_columns_are_within_the_usual_limits(saved):
    lines = [
        [f"c{at}" for at in range(5000)],
        *[map(str, range(row, row + 5000)) for row in (0, 1)],
    ]
    frame = read_table(saved("\n".join(map(",".join, lines)))).frame
    assert frame["c4999"].tolist() == [4999, 5000]


def test_a_limit_must_be_a_number(saved, monkeypatch):
    monkeypatch.setenv("EBM_MAX_ROWS", "lots")
    with pytest.raises(ParameterError, match="EBM_MAX_ROWS"):
        read_table(saved("a\n1\n"))

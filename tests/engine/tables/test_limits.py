"""Input past a limit is refused before it is held in memory."""

import gzip
import json
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from pyarrow import parquet

from ebm_engine import DataError, ParameterError, read_table
from ebm_engine.data.reading import containers, workbook


def arff_head(columns):
    return "@relation r\n" + "".join(f"@attribute c{j} real\n" for j in range(columns)) + "@data\n"


FRAME = pd.DataFrame({name: range(100) for name in "abcde"})
WRITERS = {
    "table.csv": FRAME.to_csv,
    "table.csv.gz": FRAME.to_csv,
    "table.csv.zip": FRAME.to_csv,
    "table.xlsx": FRAME.to_excel,
    "table.parquet": FRAME.to_parquet,
    "table.sav": lambda path, index: pyreadstat.write_sav(FRAME, path),
    "table.xpt": lambda path, index: pyreadstat.write_xport(FRAME, path),
    "table.dta": lambda path, index: FRAME.to_stata(path, write_index=index),
    "table.json": lambda path, index: FRAME.to_json(path, orient="records"),
    "table.arff": lambda path, index: path.write_text(
        arff_head(5) + FRAME.to_csv(index=index, header=False)
    ),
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


def with_stray_cell(path, cell, *, states_size=True):
    with xlsxwriter.Workbook(path) as book:
        for name in ("Stray", "Clean"):
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([list(FRAME), *FRAME.to_numpy().tolist()]):
                sheet.write_row(row, 0, cells)
        stray = book.get_worksheet_by_name("Stray")
        stray.write(cell, 1)
        if not states_size:
            stray._write_dimension = lambda: None
    return path


@pytest.mark.parametrize("states_size", [True, False])
def test_a_nearly_empty_sheet_is_refused_and_the_others_are_read(tmp_path, states_size):
    path = with_stray_cell(tmp_path / "far.xlsx", "BZ200000", states_size=states_size)
    with pytest.raises(DataError, match=r"'Stray' reaches column BZ and row 200,000.* stray"):
        read_table(path, sheet="Stray")
    pd.testing.assert_frame_equal((table := read_table(path)).frame, FRAME)
    assert table.doubts[0].startswith("Passed over the sheet 'Stray'.")


def test_the_empty_rows_before_a_stray_cell_are_not_turned_into_text(tmp_path, monkeypatch):
    calls, text = [], workbook._text
    monkeypatch.setattr(workbook, "_text", lambda *given: calls.append(0) or text(*given))
    assert len(read_table(with_stray_cell(tmp_path / "far.xlsx", "E50000")).frame) == 101
    assert len(calls) == 102 * 5


POOLS = []  # a pool must outlive whatever it gave out
LONG, MANY = "x" * 20_000, 5_000  # 100 MB together
REPEATED = pa.DictionaryArray.from_arrays([0] * MANY, [LONG])


def repeated_in_parquet(**how):
    return lambda path: parquet.write_table(
        pa.table({"a": REPEATED.cast(pa.string())}), path, **how
    )


def repeated_in_a_workbook(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, [LONG] * MANY)


def zeros_in_parquet(path):
    zeros = pa.repeat(pa.scalar(0, pa.int8()), 100_000)
    parquet.write_table(pa.table({f"c{j}": zeros for j in range(80)}), path)


def zeros_in_spss(path):
    zeros = pd.DataFrame(0.0, range(20_000), [f"c{j}" for j in range(70)])
    pyreadstat.write_sav(zeros, path, compress=True)


def repeated_in_stata(path):
    pd.DataFrame({"a": [LONG] * MANY}).to_stata(path, version=117, convert_strl=["a"])


def repeated_label(path):
    labels = {"a": {1: LONG}}
    pd.DataFrame({"a": [1] * MANY}).to_stata(path, version=117, value_labels=labels)


SMALL_BUT_HUGE = {
    "a dictionary in Parquet": repeated_in_parquet(),
    "deltas in Parquet": repeated_in_parquet(
        use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "categories in Parquet": lambda path: parquet.write_table(pa.table({"a": REPEATED}), path),
    "zeros in Parquet": zeros_in_parquet,
    "a shared text": repeated_in_a_workbook,
    "zeros in SPSS": zeros_in_spss,
    "a long text in Stata": repeated_in_stata,
    "a long label": repeated_label,
    "sparse ARFF": lambda path: path.write_text(arff_head(2_000) + "{}\n" * MANY),
    "empty records": lambda path: path.write_text("[" + "{}," * 1_000_000 + "{}]"),
    "uneven records": lambda path: path.write_text(json.dumps([{j: 1} for j in range(MANY)])),
}


@pytest.mark.parametrize("write", SMALL_BUT_HUGE.values(), ids=SMALL_BUT_HUGE)
def test_a_small_file_that_stands_for_a_huge_table_is_refused(tmp_path, saved, monkeypatch, write):
    write(path := tmp_path / "small")
    assert path.stat().st_size < 4_000_000
    monkeypatch.setenv("EBM_MAX_BYTES", "10000000")
    for source in (path, saved(gzip.compress(path.read_bytes(), 1))):
        pool, usual = pa.proxy_memory_pool(pa.default_memory_pool()), pa.default_memory_pool()
        POOLS.append(pool)
        pa.set_memory_pool(pool)
        tracemalloc.start()
        try:
            with pytest.raises(DataError, match="more than 10,000,000 bytes when unpacked"):
                read_table(source)
            assert tracemalloc.get_traced_memory()[1] + pool.max_memory() < 50_000_000
        finally:
            tracemalloc.stop()
            pa.set_memory_pool(usual)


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

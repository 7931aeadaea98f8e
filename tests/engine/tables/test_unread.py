"""A file that cannot be read shows what a user needs in order to say how to read it."""

import gzip
import zipfile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from dashboard.storage.results import Unread
from ebm_engine import read_table
from ebm_engine.data import UnreadError

RAGGED = "a;b\n1;2\n3;4\n5;6;7\n8;9\n"


def form_of(path, **options):
    with pytest.raises(UnreadError) as caught:
        read_table(path, **options)
    return caught.value.form


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_in_the_wrong_encoding_shows_its_lines(tmp_path, pack):
    (path := tmp_path / "a").write_bytes(pack("id,город\n1,Уфа\n".encode("cp1251")))
    assert form_of(path, encoding="utf-8").first_lines == [
        "id," + "\ufffd" * 5,
        "1,\ufffd\ufffd\ufffd",
    ]


def test_a_ragged_file_in_an_archive_shows_its_lines_and_the_other_files(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a", "w") as archive:
        archive.writestr("large.csv", RAGGED.encode("utf-16"))
        archive.writestr("small.csv", "a\n1\n")
    form = form_of(path)
    assert [line.lstrip("\ufeff") for line in form.first_lines] == RAGGED.splitlines()
    assert (form.separator, form.sheets) == (";", ["large.csv", "small.csv"])


@pytest.mark.parametrize("sheet", ["Blank", "Names"])
def test_a_sheet_without_rows_names_the_other_sheets(tmp_path, sheet):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Blank")
        book.add_worksheet("Names").write_row(0, 0, ["age", "town"])
    form = form_of(path, sheet=sheet)
    assert (form.format, form.sheet, form.sheets) == ("workbook", sheet, ["Blank", "Names"])


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_xport])
def test_a_labelled_file_in_a_legacy_encoding_is_kept_until_that_is_named(tmp_path, write):
    write(pd.DataFrame({"city": ["AAAA", "Bonn"]}), path := tmp_path / "a")
    path.write_bytes(path.read_bytes().replace(b"AAAA", "Köln".encode("cp1252")))
    with pytest.raises(UnreadError) as caught:
        read_table(path)
    assert Unread.after(caught.value).form.has_encoding
    assert read_table(path, encoding="cp1252").frame["city"].tolist() == ["Köln", "Bonn"]


def test_a_sheet_or_a_packed_file_past_the_limit_names_the_others(tmp_path, monkeypatch):
    monkeypatch.setenv("EBM_MAX_ROWS", "5")
    with xlsxwriter.Workbook(book_path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Long").write_column(0, 0, range(9))
        book.add_worksheet("Short").write_column(0, 0, range(3))
    with zipfile.ZipFile(archive_path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("long.csv", "a\n" + "1\n" * 9)
        archive.writestr("short.csv", "a\n1\n")
    assert form_of(book_path).sheets == ["Long", "Short"]
    assert form_of(archive_path).sheets == ["long.csv", "short.csv"]

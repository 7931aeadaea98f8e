"""What surrounds a table in a published file: details, more headers, other tables and notes."""

import csv
import io

import openpyxl
import pandas as pd
import pytest

from ebm_engine import DataError, read_table

NAMES = ["shop", "week", "sales"]
HEADER = "shop,week,sales\n"


def rows(count, first=1):
    return [[f"shop {at % 5}", at, at * 2.5] for at in range(first, first + count)]


def lines(count, first=1):
    return "".join(",".join(map(str, row)) + "\n" for row in rows(count, first))


def assert_rows(table, count, first=1):
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(rows(count, first), columns=NAMES))


def doubts(table):
    return " ".join(table.doubts)


def as_workbook(text, path):
    book = openpyxl.Workbook()
    for record in csv.reader(io.StringIO(text)):
        book.active.append([cell or None for cell in record])
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


BETWEEN = {
    "nothing": HEADER,
    "a byte-order mark": "\ufeff" + HEADER,
    "a blank line": "\n" + HEADER,
    "a padded caption": ",,\nSecond site,,\n" + HEADER,
    "a bare caption": "\nCoast\nshop, week, sales \n",
    "a total and captions": "Total,,99\n\nPage 2 of 3\nCoast\n" + HEADER,
}


@pytest.mark.parametrize("between", BETWEEN.values(), ids=BETWEEN)
@pytest.mark.parametrize("length", [4, 300])
@pytest.mark.parametrize("in_workbook", [False, True])
def test_tables_with_the_same_header_are_joined(saved, tmp_path, between, length, in_workbook):
    parts = (lines(length, 1 + part * length) for part in range(3))
    text = "Inland,,\n" + HEADER + between.join(parts)
    table = read_table(as_workbook(text, tmp_path) if in_workbook else saved(text))
    assert_rows(table, 3 * length)
    assert "tables were joined" in doubts(table)


def test_either_of_two_stacked_tables_can_be_chosen(saved):
    path = saved(HEADER + lines(6) + "\n" + HEADER + lines(4, 7))
    assert_rows(read_table(path, header_row=9), 4, 7)
    assert_rows(read_table(path, footer_rows=4), 6)
    assert len(read_table(path, footer_rows=0).frame) == 11


OTHER_TABLES = {
    "as wide": "\nBy staff\nclerk,hours,pay\nAl,30,9.5\nBo,20,8.5\n",
    "narrower": "\nregion,share\neast,0.4\nwest,0.6\n",
    "padded": ",,\nregion,share,\neast,0.4,\nwest,0.6,\n",
    "wider": "\nBy staff\nclerk,hours,pay,age\nAl,30,9.5,41\nBo,20,8.5,29\n",
}


@pytest.mark.parametrize("other", OTHER_TABLES.values(), ids=OTHER_TABLES)
@pytest.mark.parametrize("length", [8, 300])
def test_a_second_table_is_left_out_with_a_doubt_and_can_be_chosen(saved, other, length):
    text = HEADER + lines(length) + other
    table = read_table(saved(text))
    assert_rows(table, length)
    assert "another table starts" in doubts(table)
    assert len(read_table(saved(text), header_row=text.count("\n") - 2).frame) == 2


def test_a_small_table_above_the_main_one_is_named_in_a_doubt(saved):
    table = read_table(saved("region,share\neast,0.4\nwest,0.6\n\n" + HEADER + lines(9)))
    assert_rows(table, 9)
    assert "Skipped 3 lines" in doubts(table) and "such as 1" in doubts(table)


def test_a_row_of_words_is_kept_unless_more_sets_it_apart(saved):
    table = read_table(saved(HEADER + lines(300) + "kiosk,refused,unknown\n" + lines(9)))
    assert len(table.frame) == 310
    assert "Row 301 looks like the header" in doubts(table) and "to 10" in doubts(table)
    spaced = (HEADER + lines(3) + "kiosk,4,unknown\n" + lines(30)).replace("\n", "\n\n")
    assert len(read_table(saved(spaced)).frame) == 34


ABOVE = {
    "details between gaps": "Survey:,Retail,\n,,\nPeriod,,Weekly\nUnit,,Euros\n,,\n",
    "bare details": "Survey,Retail\nYear,2023\nRows,12\n\n",
    "numbered columns": "0,1,2\n",
    "long comments": "# Made by the till, model 4, on Monday\n" * 70,
}


@pytest.mark.parametrize("above", ABOVE.values(), ids=ABOVE)
def test_lines_above_the_header_are_skipped_with_a_doubt(saved, above):
    table = read_table(saved(above + HEADER + lines(12)))
    assert_rows(table, 12)
    assert "above the table" in doubts(table)
    assert not read_table(
        saved(above + HEADER + lines(12)), header_row=above.count("\n") + 1
    ).doubts


def test_details_need_no_gap_and_ordinals_can_be_names(saved):
    body = "".join(f"team {at},{at},{at + 1},{at % 3}\n" for at in range(9))
    table = read_table(saved("Unit,,Goals,\nSeason,,Last,\nteam,home,away,cup\n" + body))
    assert list(table.frame) == ["team", "home", "away", "cup"]
    table = read_table(saved("0,1,2,3\nteam,1st,2nd,all\n" + body))
    assert list(table.frame) == ["team", "1st", "2nd", "all"] and len(table.frame) == 9


@pytest.mark.parametrize("under", ["1,2,3\n", "(1),(2),(3)\n", "----,----,-----\n", ",-,-\n"])
def test_a_line_that_numbers_or_underlines_the_header_is_no_row(saved, under):
    table = read_table(path := saved(HEADER + under + lines(12)))
    assert_rows(table, 12)
    assert "Skipped line 2" in doubts(table)
    assert len(read_table(path, header_row=1).frame) == 13


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("shop,week,sales\nshop,week,net\nshop,week,euros\n", ["week", "sales net euros"]),
        ("shop,2023,2023\nshop,week,sales\n", ["2023 week", "2023 sales"]),
        ("shop,sales,sales\nshop,2022,2023\n", ["sales 2022", "sales 2023"]),
    ],
)
def test_header_rows_that_repeat_merged_cells_are_joined(saved, header, names):
    table = read_table(saved(header + lines(12)))
    assert list(table.frame) == ["shop", *names]
    assert table.frame.to_numpy().tolist() == rows(12)


BELOW = {
    "a rule": '"Total",,195\n"---"\n"Query: all shops"\n' + '"Small print"\n' * 250,
    "a padded rule": "Total,,195\n---,,\n" + "Small print,,\n" * 60,
    "Chinese": "注：模拟数据。\n资料来源：示例\n",
    "padded Chinese": "数据来源：示例,,\n",
    "Russian": "\n".join(["Данные условные", "Отдел продаж", ""]),
    "commas": "Source: tills\nweekly, net, rounded\nSee also costs, stock, staff, and rent\n",
    "a stamp": "Stand: 2024\n",
}


@pytest.mark.parametrize("below", BELOW.values(), ids=BELOW)
def test_notes_at_the_foot_are_skipped_whether_or_not_they_are_counted(saved, below):
    table = read_table(path := saved(HEADER + lines(12) + below))
    assert_rows(table, 12)
    assert "at the foot" in doubts(table)
    counted = read_table(path, footer_rows=below.count("\n"))
    assert_rows(counted, 12)
    assert not counted.doubts


@pytest.mark.parametrize(("foot", "kept"), [(0, 13), (1, 12), (2, 12), (3, 11)])
def test_a_count_of_foot_rows_may_leave_out_the_lines_of_prose(saved, foot, kept):
    path = saved(HEADER + lines(12) + "Total,,195\nSource: the tills\n")
    assert len(read_table(path, footer_rows=foot).frame) == kept


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
def test_a_file_cut_anywhere_in_its_last_line_gives_the_other_rows(saved, encoding):
    text = HEADER + lines(12)
    whole, last = text.encode(encoding), (text + '"가게, 둘\n째",13,"32.5"').encode(encoding)
    for size in range(len(whole) + 3, len(last)):
        assert_rows(read_table(saved(last[:size]), footer_rows=1, encoding=encoding), 12)


def test_half_a_letter_is_a_last_row_and_a_wide_space_is_none(saved):
    text = HEADER + lines(12)
    cut = saved((text + "가").encode()[:-1])
    assert_rows(read_table(cut, footer_rows=1, encoding="utf-8"), 12)
    assert_rows(read_table(saved(text + "end,1,190\n\u3000"), footer_rows=1), 12)


@pytest.mark.parametrize("cut", ["sho", "shop 3,1"])
def test_a_cut_last_line_is_refused_with_the_remedy(saved, cut):
    with pytest.raises(DataError, match=r"line 14 has .* foot rows to 1"):
        read_table(saved(HEADER + lines(12) + cut))


def test_a_ragged_row_is_named_although_captions_and_notes_are_skipped(saved):
    text = HEADER + lines(4) + "Coast\n" + HEADER + "shop 1,5\n" + lines(4) + "Source: tills\n"
    with pytest.raises(DataError, match="line 8 has 2 fields"):
        read_table(saved(text))


FRAME = pd.DataFrame(rows(12), columns=NAMES)
QUOTED = [[f'"{shop}"', *rest] for shop, *rest in rows(12)]
SPACED = {
    "aligned": "".join(f"{a:<10}{b:>6}{c:>8}\n" for a, b, c in [NAMES, *rows(12)]),
    "quoted": "".join(f"{a} {b} {c}\n" for a, b, c in [NAMES, *QUOTED]),
    "a tab in each line": "".join(f" {a}   {b}\t{c}\r\n" for a, b, c in [NAMES, *QUOTED]),
    "tabs here and there": "".join(
        f"{a} \t {b}  {c}\n" if at % 3 else f"{a} {b}\t\t{c} \n"
        for at, (a, b, c) in enumerate([NAMES, *QUOTED])
    ),
    "comments": "# Simulated, by week\n#\n# shop week sales\n"
    + "".join(f"{a}  {b}  {c}\n" for a, b, c in QUOTED)
    + "Source: the tills of five shops\n",
    "decimal commas": "".join(f"{a}  {b}  {c}\n" for a, b, c in [NAMES, *QUOTED]).replace(".", ","),
}


@pytest.mark.parametrize("text", SPACED.values(), ids=SPACED)
@pytest.mark.parametrize("separator", [None, "space"])
def test_columns_can_be_set_apart_by_spaces(saved, text, separator):
    assert_rows(read_table(saved(text), separator=separator), 12)


def test_row_labels_without_a_name_get_one(saved):
    frame = read_table(saved(FRAME[["week", "sales"]].to_string())).frame
    assert list(frame) == ["column_1", "week", "sales"] and frame["sales"].sum() == 195


def test_single_spaces_can_leave_a_cell_empty(saved):
    frame = FRAME.assign(week=FRAME["week"].where(FRAME["week"] != 3))
    for separator in (None, " "):
        table = read_table(saved(frame.to_csv(sep=" ", index=False)), separator=separator)
        pd.testing.assert_frame_equal(table.frame, frame)


@pytest.mark.parametrize(
    "form", ["{} kg", "{} 250", "{} Mill Road", "Ann Lee", "2024-01-0{} 10:30", "{} Jan 2024"]
)
@pytest.mark.parametrize("name", ["value", "the value"])
def test_one_column_is_not_split_at_its_spaces(saved, name, form):
    text = "\n".join([name, *(form.format(at) for at in range(1, 9))])
    assert list(read_table(saved(text)).frame) == [name]

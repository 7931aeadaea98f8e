"""Checking and correcting how a file was read."""

import pytest
from analyst import eventually

ROWS = [
    f"0{1 + row % 9}/02/2024;{row},5;{-200 if row % 4 == 0 else row**2};{'LMH'[row % 3]}"
    for row in range(24)
]
EXPORT = "\n".join(["Monthly export", "", "day;price;level;size", *ROWS])


def shown(analyst, column, cells):
    eventually(lambda: analyst.cells("data-grid", column)[: len(cells)] == cells)


def test_a_guess_is_shown_and_can_be_overridden(analyst, saved):
    analyst.add(saved(EXPORT))
    analyst.sees("day and month cannot be told apart", ".doubt")
    shown(analyst, "c0", ["2024-02-01", "2024-02-02"])
    shown(analyst, "c1", ["0.5", "1.5"])
    analyst.click("#reading summary")
    analyst.sees(" 1  Monthly export", "#raw-lines")

    analyst.choose("read-day_first", "Month first")
    analyst.click("#read-again")
    shown(analyst, "c0", ["2024-01-02", "2024-02-02"])
    (doubt,) = analyst.texts(".doubt")
    assert doubt.startswith("Skipped 1 line above the table, from 'Monthly export'.")

    analyst.type("#read-header_row", "3")
    analyst.click("#read-again")
    eventually(lambda: analyst.texts("#data-name") and not analyst.texts(".doubt"))
    analyst.settle()

    analyst.type("#read-header_row", "99")
    analyst.click("#read-again")
    analyst.sees("Nothing was changed", "#read-fault")
    shown(analyst, "c0", ["2024-01-02"])


def test_column_choices_and_conditions_go_into_the_recipe(analyst, saved, newest_model):
    analyst.add(path := saved(EXPORT))
    analyst.click("#column-grid .ag-cell", "level")
    analyst.plot("distribution", "level")
    analyst.type("#column-missing", "-200")
    analyst.click("#column-apply")
    shown(analyst, "c2", ["", "1"])

    analyst.click("#column-grid .ag-cell", "size")
    analyst.plot("distribution", "size")
    analyst.choose("column-type", "ordered")
    analyst.type("#column-order", "L\nM\nH")
    analyst.click("#column-apply")
    analyst.sees("L < M < H", "#column-grid")

    analyst.click("#column-grid .ag-cell", "day")
    analyst.plot("distribution", "day")
    analyst.switch("column-parts", "weekday")
    analyst.click("#column-apply")
    shown(analyst, "c1", ["Thursday", "Friday"])

    analyst.choose("leave-column", "price")
    analyst.choose("leave-test", ">=")
    analyst.type("#leave-value", "20")
    analyst.sees("That is 4 rows of 24", "#leave-count")
    analyst.click("#leave-apply")
    analyst.sees("20 rows and 5 columns", "#data-size")

    analyst.go_to("train")
    analyst.choose("train-target", "price")
    analyst.train()
    model = newest_model()
    assert model.feature_types_in_ == ["date", "ordinal", "continuous", "ordinal"]
    assert model.read_for_scoring(path).frame["level"].isna().sum() == 6

    analyst.go_to("data")
    analyst.click("#left-out button")
    analyst.sees("24 rows", "#data-size")
    analyst.go_to("rows")
    analyst.sees("20 of 20 rows", "#rows-count")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "The file is empty"), (b"PAR1 and no more", "The Parquet file is damaged")],
    ids=["empty", "damaged"],
)
def test_an_unreadable_file_is_explained_and_loses_nothing(
    analyst, saved, workspace, content, cause
):
    analyst.add(saved(EXPORT))
    analyst.upload(saved(content, "bad.csv"))
    analyst.sees(f"bad.csv: {cause}", "#upload-status")
    assert len(list(workspace.glob("datasets/*"))) == 1
    analyst.sees("24 rows", "#data-size")


def test_a_file_in_an_unknown_encoding_is_kept_until_that_is_named(analyst, saved):
    analyst.upload(saved("面积,城市\n1,广州\n2,深圳\n".encode("gbk")))
    analyst.sees("could not be read", "#unread-name")
    analyst.choose("read-encoding", "Chinese (GBK")
    analyst.click("#read-again")
    shown(analyst, "c1", ["广州", "深圳"])


def test_a_ragged_file_names_its_line(analyst, saved):
    analyst.upload(saved("a,b\n1,2\n3,4\n5,6,7\n8,9\n"))
    analyst.sees("line 4 has 3 fields where 2 are expected")


def test_a_file_can_be_dropped_on_any_page(analyst):
    analyst.go_to("workspace")
    analyst.driver.execute_script(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[0]], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));""",
        EXPORT,
    )
    analyst.sees("dropped.csv", "#data-name")


def test_a_doubt_leads_to_its_control_and_a_shared_gap_is_declared_at_once(analyst, saved):
    rows = [
        f"{100 + row}K,{-200 if row % 4 == 0 else row},{-200 if row % 6 == 0 else row + 0.5},"
        f"{-999 if row == 1 else row % 3},{6 + row // 2:02d}:{row % 2 * 30:02d}"
        for row in range(24)
    ]
    analyst.add(saved("\n".join(["views,gas,ozone,wind,start", *rows])))
    shown(analyst, "c4", ["06:00", "06:30"])
    analyst.click("button", "Treat -200 as missing in 2 columns")
    shown(analyst, "c1", ["", "1"])
    shown(analyst, "c2", ["", "1.5"])

    analyst.click(".doubt a", "Settings of views")
    analyst.plot("distribution", "views")
    analyst.choose("column-type", "multiples")
    analyst.type("#column-missing", "-998, -999")
    analyst.click("#column-everywhere label")
    analyst.click("#column-apply")
    shown(analyst, "c0", ["100000", "101000"])
    shown(analyst, "c3", ["0", "", "2"])
    assert not analyst.texts(".doubt")

"""Numbers, times and dates that could be taken for something else, in training and in scoring."""

import json
from datetime import time

import numpy as np
import pandas as pd
import pytest

from dashboard.cli import main
from ebm_engine import DataWarning, ParameterError, load_model, read_table, score_table, train_table

NAN = np.nan
QUICK = {"outer_bags": 2, "interactions": 0, "max_rounds": 50, "n_jobs": 1}
pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")


@pytest.fixture
def written(saved):
    def write(name="table.csv", **columns):
        return saved(pd.DataFrame(columns).to_csv(index=False), name)

    return write


@pytest.fixture
def read(written):
    def read_cells(cells, rule=None, name="v"):
        path = written(who=[f"row {row}" for row in range(len(cells))], **{name: cells})
        table = read_table(
            path, columns={name: rule} if rule else None, header_row=1, footer_rows=0
        )
        return table.frame[name], " ".join(table.doubts)

    return read_cells


# The cells, their values, and what the doubt says.
STYLES = {
    "multiples": (["120.5K", "1.2M", "3B", "950"], [120_500, 1_200_000, 3e9, 950], "1,000,000"),
    "thousands among ones": (["950", "1.1k", "12k", "40"], [950, 1100, 12_000, 40], "'k'"),
    "money": (["$1.5M", "$2M", "-$0.3M"], [1.5e6, 2e6, -3e5], "multiplied"),
    "words": (["2,5 Mio. €", "300 Tsd. €", "1 Mrd. €"], [2.5e6, 3e5, 1e9], "multiplied"),
    "yen": (["7.8万円", "8000円", "1.2億円"], [78_000, 8000, 1.2e8], "multiplied"),
    "lakhs": (["85 Lac", "1.2 Cr", "9 Lac"], [8.5e6, 1.2e7, 9e5], "multiplied"),
    "kelvin": (["273.1K", "300K", "288K"], [273.1, 300, 288], "'multiples'"),
    "debits": (["10.50 DR", "20.00", "1,030.00 DR"], [-10.5, 20, -1030], "(DR) are negative"),
    "both sides": (["10Dr", "20 Cr.", "DR 5"], [-10, 20, -5], "'cr_negative'"),
    "credits": (["45.00 CR", "20.00", "7.00"], [-45, 20, 7], "(CR) are negative"),
    "letters": (["4,50 S", "20,00 H", "7,25 S"], [-4.5, 20, -7.25], "negative"),
    "flags": (["0.5 b", ":", "1.5 ep", ": c", "2.5 p"], [0.5, NAN, 1.5, NAN, 2.5], "'ep'"),
    "joined flags": (["0.5b", ":", "1.5e", ":c", "2.5"], [0.5, NAN, 1.5, NAN, 2.5], "'e'"),
    "flags on all": (["0.5 r", "1.5 p", "2.5 p"], [0.5, 1.5, 2.5], "flags"),
    "Db and Cr": (["10Db", "20Cr", "5Db"], [-10, 20, -5], "negative"),
    "footnotes": (["7*", "8", "9[2]", "10", "11²", "12"], [7, 8, 9, 10, 11, 12], "flags"),
    "a unit": (["5 kg", "6 kg", "7"], [5, 6, 7], "'kg' was dropped"),
    "metres": (["5 m", "6 m", "7 m"], [5, 6, 7], "'m' was dropped"),
    "minutes": (["5 min", "60 min", "7 min"], [5, 60, 7], "'min' was dropped"),
    "percentages": (["5%", "6%", "7%"], [0.05, 0.06, 0.07], "'digits'"),
    "infinity": (["1.5", "-inf", "2"], [1.5, -np.inf, 2], "infinite in 1 row, starting with row 2"),
}


@pytest.mark.parametrize(("cells", "values", "doubt"), STYLES.values(), ids=STYLES)
def test_what_is_dropped_or_rescaled_raises_a_doubt(read, cells, values, doubt):
    found, doubts = read(cells)
    np.testing.assert_array_equal(found, values)
    assert doubt in doubts


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["273.1K", "300K", "5K"], "multiples", [273_100, 300_000, 5000]),
        (["273.1K", "300K", "5K"], "one_unit", [273.1, 300, 5]),
        (["1 DR", "2 CR", "3 CR"], "cr_negative", [1, -2, -3]),
        (["1 p", "2 p", "3 p"], "flagged", [1, 2, 3]),
        (["築17年", "<0.5", "12%", "-$4", "ca. -3 m2"], "digits", [17, 0.5, 12, -4, -3]),
        (["12 ± 3", "7.5 (0.4)", "1.5×10^3", "2.5D-02"], "digits", [12, 7.5, 1500, 0.025]),
        (["5 kg", "6 kg", "7 kg"], "number", [5, 6, 7]),
    ],
)
def test_a_type_changes_the_reading_and_settles_the_doubt(read, cells, kind, values):
    found, doubts = read(cells, kind)
    assert (found.tolist(), doubts) == (values, "")


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["築17年", "築3年", "新築", "築40年", "築8年"], "築17年"),
        (["5 kg", "3 lb", "2 oz", "4 t"], "5 kg"),
        (["1", "2", "3+"] * 10, "3+"),
        (["0.7", "<0.5", "1.4", "<0.1", "2.2", "<0.5", "3.1", "<0.5", "0.9"], "<0.5"),
        (["$5", "€3", "£2"], "$5"),
        (["12 ± 3", "14 (2.2)", "1.5×10^3", "2.5D-02"], "12 ± 3"),
        (["00501", "10001", "02134"], "leading zeros"),
    ],
)
def test_text_that_is_mostly_numbers_raises_a_doubt(read, cells, shown):
    found, doubts = read(cells)
    assert found.tolist() == cells
    assert "kept as text" in doubts and shown in doubts
    assert read(cells, "category")[1] == ""


@pytest.mark.parametrize(
    "cells",
    [
        ["A101", "B202", "C303", "D404", "E505"],
        ["1***", "2**", "3**", "6**", "7*"],
        ["18-25", "26-35", "36-45", "46-55"],
        ["2WD", "4WD", "4WD"],
        ["08:00-09:00", "09:00-10:00", "10:00-11:00", "11:00-12:00"],
        ["1 bed 1 bath", "2 bed 1 bath", "2 bed 2 bath", "3 bed 2 bath"],
    ],
)
def test_labels_with_digits_stay_text_without_a_doubt(read, cells):
    found, doubts = read(cells * 4)
    assert (found.tolist(), doubts) == (cells * 4, "")


TIMES = [time(0, 5), time(6, 30), time(12), time(18, 45)]


@pytest.mark.parametrize("form", ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S%p", "%H.%M.%S"])
def test_times_of_day(read, form):
    found, doubts = read([*(one.strftime(form) for one in TIMES), "NA"])
    assert (found.dropna().tolist(), doubts) == (TIMES, "")


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["00:20:00", "00:21:02", "01:00:30"], [1200, 1262, 3630]),
        (["1h 0m", "45m", "2h30", "1 hr 5 mins"], [3600, 2700, 9000, 3900]),
        (["90 s", "2 min", "1.5 h"], [90, 120, 5400]),
        (["36:00:00", "-01:30:00", "12:00:00"], [129_600, -5400, 43_200]),
        (["1:23.456", "0:59.9", "1:00.0"], [83.456, 59.9, 60]),
        (["PT1H5M", "P1DT2H", "PT30S"], [3900, 93_600, 30]),
        (["0 days 01:00:00", "2 days, 0:00:05", "-1 days +23:00:00"], [3600, 172_805, -3600]),
        (["1時間5分", "30分", "2時間"], [3900, 1800, 7200]),
    ],
)
def test_durations(read, cells, seconds):
    found, doubts = read(cells)
    assert (found.dt.total_seconds().tolist(), doubts) == (seconds, "")


def test_a_row_of_times_is_no_header_unless_it_stands_above_numbers(saved):
    rows = [f"0{row}:15,{row}h 5m,{row or 'about 1'}" for row in range(9)]
    frame = read_table(saved("\n".join(["start,trip,cost", *rows]))).frame
    assert (list(frame), len(frame)) == (["start", "trip", "cost"], 9)
    assert len(read_table(saved("\n".join(row[:-2] for row in rows[1:]))).frame) == 8
    assert list(read_table(saved("09:00,09:30\n1,2\n3,4\n")).frame) == ["09:00", "09:30"]


def test_two_fields_of_a_duration_are_a_doubt_that_the_user_settles(read):
    cells = ["3:45", "41:07", "12:32"]
    found, doubts = read(cells)
    assert found[0].total_seconds() == 225 and "'hours_minutes'" in doubts
    found, doubts = read(cells, "hours_minutes")
    assert (found[0].total_seconds(), doubts) == (13_500, "")
    assert "may be durations" in read(["3:45", "4:10", "7:02"])[1]
    assert read(["3:45", "4:10", "7:02"], name="song length")[0][0].total_seconds() == 225


def test_times_and_durations_take_conditions_and_missing_codes(written):
    path = written(at=["06:00", "9:30 PM", "00:00", "13:00"], took=["1h", "20m", "2h 5m", "99h"])
    rules = {"at": {"missing": "0:00"}, "took": {"missing": "4d 3h"}}
    frame = read_table(path, header_row=1, columns=rules, leave_out="took < 30m").frame
    assert frame["at"].dropna().tolist() == [time(6), time(13)]
    np.testing.assert_array_equal(frame["took"].dt.total_seconds(), [3600, 7500, NAN])
    with pytest.raises(ParameterError, match="a time such as 14:30"):
        read_table(path, header_row=1, leave_out="at > noon")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%m.%d.%Y"])
@pytest.mark.parametrize(("step", "size"), [("MS", 12), ("MS", 30), ("QS", 4), ("6MS", 6)])
def test_a_date_for_each_month_is_not_a_run_of_days(read, form, step, size):
    months = pd.date_range("2021-01-01", periods=size, freq=step)
    found, doubts = read(months.strftime(form))
    assert found.tolist() == list(months)
    assert "cannot be told apart" in doubts


def test_a_few_days_of_january_stay_days(read):
    days = pd.date_range("2021-01-01", periods=7)
    assert read(days.strftime("%m/%d/%Y"))[0].tolist() == list(days)


def test_an_order_that_was_not_given_is_a_doubt(read):
    assert "no order was given" in read(["low", "high", "medium"], "ordered")[1]
    assert read(["-2", "-10", "0.5"], "ordered")[0].cat.codes.tolist() == [1, 0, 2]


@pytest.fixture
def sensors(written):
    values = np.arange(40.0)
    return written(
        a=np.where(values % 5, values, -200),
        b=np.where(values % 7, values * 30, -200),
        c=np.where(values % 9, -values, -999),
        site=["north", "-200"] * 20,
    )


def test_a_gap_that_columns_share_is_a_doubt_and_is_declared_for_all(sensors):
    (doubt,) = read_table(sensors).doubts
    assert doubt.startswith("'a', 'b': -200 lies far")
    for codes in ("-200, -999", "-200,-999", "-200; -999", "-200 -999", [-200, -999]):
        table = read_table(sensors, columns={"*": {"missing": codes}})
        assert (table.frame.isna().sum().tolist(), table.doubts) == ([8, 6, 5, 20], [])


def test_a_code_that_starts_with_a_minus_is_no_flag(saved, capsys):
    path = saved("who;level\na;-99,5\nb;3,5\nc;-1e9\nd;inf\n")
    assert main(["inspect", str(path), "--missing", "level", "-99,5", "-1e9"]) == 0
    assert "3.5 to 3.5, median 3.5; 1 infinite" in capsys.readouterr().out


def test_a_level_with_a_comma_is_one_code(read):
    found, _ = read(["Other, specify", "Other", "Brick"], {"missing": "Other, specify"})
    assert found.isna().tolist() == [True, False, False]


ROWS = np.arange(72)
# A training column in which most rows, if scored alone, would be read in another way.
AMBIGUOUS = {
    "multiples": [f"{100 + row}K" if row % 8 else f"{1 + row / 100}M" for row in ROWS],
    "kelvin": [f"{250 + row}K" if row != 8 else "4 C" for row in ROWS],
    "debits": [f"{row + 1}.00 {'DR' if row % 2 else 'CR'}" for row in ROWS],
    "credits": [f"{row + 1}.00{' CR' * int(row % 2)}" for row in ROWS],
    "flags": [f"{row}.5{' b' * int(row % 4 == 1)}" for row in ROWS],
    "strays": [f"{row}{' kg' * int(row == 8)}" for row in ROWS],
    "minutes": [f"{row % 40}:{10 + row % 7 * 5}" if row else "41:07" for row in ROWS],
    "months": [f"01/{1 + row % 12:02d}/{2020 + row // 12}" for row in ROWS],
    "commas": [f"{1 + row},{500 if row else 5}" for row in ROWS],
    "times": [f"{row % 24:02d}:{row // 24 * 20:02d}" for row in ROWS],
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_a_row_alone_is_read_as_it_was_in_training(written, tmp_path, name):
    cells, others = AMBIGUOUS[name], np.full(len(ROWS), 0.25)
    values = read_table(written(v=cells, other=others)).frame
    path = written(v=cells, other=others, y=values["v"].rank(na_option="top"))
    train_table(path, "y", keep="v", **QUICK).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert len(np.unique(expected := model.predict(values))) > 5
    for row in (1, 2, 8, 17):
        alone = written("one.csv", v=cells[row : row + 1], other=others[:1])
        found = model.read_for_scoring(alone).frame["v"]
        assert found.isna()[0] if values["v"].isna()[row] else found[0] == values["v"][row]
        assert score_table(model, alone)["prediction"][0] == expected[row]
    version = json.loads((tmp_path / "model.json").read_text())["format_version"]
    assert version == (1 if name in ("kelvin", "strays", "months") else 2)


def test_each_date_column_keeps_its_own_order(written):
    days = pd.date_range("2021-01-05", periods=60, freq="5D")
    path = written(a=days.strftime("%d/%m/%Y"), b=days.strftime("%m/%d/%Y"), y=np.arange(60))
    model = train_table(path, "y", **QUICK)
    alone = written("one.csv", a=["04/02/2021"], b=["02/04/2021"])
    assert score_table(model, alone)["prediction"][0] == score_table(model, path)["prediction"][6]


def test_a_scored_file_raises_only_doubts_that_training_did_not_settle(written, recwarn):
    path = written(mass=[f"{row} kg" for row in ROWS], size=ROWS * 7 % 50, y=ROWS)
    model = train_table(path, "y", keep="mass", **QUICK)
    recwarn.clear()
    score_table(model, path)
    assert not recwarn.list
    with pytest.warns(DataWarning, match="'size': the unit 'K' was dropped"):
        score_table(model, written("new.csv", mass=["5 kg"], size=["12K"]))


def test_a_duration_can_be_the_target_and_the_exposure(written, tmp_path, capsys):
    trips = [f"{1 + row % 6}h {row % 4 * 15}m" for row in ROWS]
    path = written(km=ROWS % 6, stops=ROWS % 4, trip=trips)
    seconds = (1 + ROWS % 6) * 3600 + ROWS % 4 * 900
    (model := train_table(path, "trip", **QUICK)).save(file := tmp_path / "model.json")
    np.testing.assert_allclose(score_table(model, path)["prediction"], seconds, rtol=0.05)
    assert main(["predict", str(file), str(path), "--out", str(tmp_path / "out.csv")]) == 0
    assert "RMSE" in capsys.readouterr().out
    rates = train_table(
        path, "stops", exposure="trip", objective="poisson_deviance", task="regression", **QUICK
    )
    two = score_table(rates, written("two.csv", km=[1, 1], trip=["1h", "2:00:00"]))["prediction"]
    assert two[1] == pytest.approx(2 * two[0])


def test_a_few_times_are_classes(written):
    path = written(x=ROWS % 3, slot=[("09:00", "12:30", "18:00")[row % 3] for row in ROWS])
    scored = score_table(train_table(path, "slot", **QUICK), path)
    assert scored["prediction"][:3].tolist() == ["09:00:00", "12:30:00", "18:00:00"]


def test_a_condition_reads_its_duration_as_the_column_does(written):
    path = written(lap=["3:07", "4:29", "4:31", "5:02"], y=range(4))
    for columns in (None, {"lap": "minutes_seconds"}):
        assert read_table(path, columns=columns, leave_out="lap > 4:30").frame["y"].tolist() == [
            0,
            1,
        ]


@pytest.mark.parametrize("cells", [["1w", "2w", "1m", "3m", "6m"], ["3 d", "2 w", "4 m", "11 m"]])
def test_an_m_among_days_and_weeks_is_not_taken_for_minutes(read, cells):
    assert read(cells * 5)[0].tolist() == cells * 5


def test_an_m_among_hours_and_days_is_a_doubt_unless_a_cell_explains_it(read):
    found, doubts = read(cells := ["4h", "1d", "1w", "3m"])
    assert found[3].total_seconds() == 180 and "minutes, not months" in doubts
    assert read(cells, "duration")[1] == read([*cells, "1h 5m"])[1] == ""


@pytest.mark.parametrize("form", ["1{} 1/2", "{}½", "5 ft {} in", "5'{}\"", "1{}:15:00+01:00"])
def test_values_that_no_type_reads_are_a_doubt(read, form):
    found, doubts = read(cells := [form.format(digit) for digit in range(1, 7)])
    assert found.tolist() == cells and "no type reads" in doubts
    assert read(cells, "category")[1] == ""


# The cells, the text that is declared missing, and which cells that blanks.
LISTS = {
    "a level": (["1", "2", "1, 2", "3, 4", "5, 6"], "1, 2", [2]),
    "no such level": (["1", "2", "3, 4", "5, 6"], "1, 2", [0, 1]),
    "commas": (["1", "998", "999", "5"], "998,999", [1, 2]),
    "spaces": (["1", "998", "999", "5"], "998 999", [1, 2]),
    "three": (["1", "7", "8", "9"], "7,8,9", [1, 2, 3]),
    "thousands": (["9", "999", "9999", "5"], "9,999", [2]),
    "absent thousands": (["1", "0", "7", "5"], "1,000", []),
    "a fraction": (["-99,50", "5", "-99", "2,5"], "-99,5", [0]),
    "an absent fraction": (["1,5", "5", "-99", "2,5"], "-99,5", []),
}


@pytest.mark.parametrize(("cells", "text", "blanked"), LISTS.values(), ids=LISTS)
def test_a_missing_code_is_a_list_only_if_it_matches_no_cell(read, cells, text, blanked):
    found, doubts = read(cells, {"missing": text})
    assert np.flatnonzero(found.isna()).tolist() == blanked
    assert ("taken as the list" in doubts) == text.startswith("998")


def test_a_guarded_cell_is_read_alike_in_training_and_scoring(written):
    cells = ["'-5", "'-$7", "-$7", *(f"${row}" for row in range(60))]
    path = written(a=cells, y=range(len(cells)))
    model = train_table(path, "y", **QUICK)
    for table in (read_table(path), model.read_for_scoring(path)):
        np.testing.assert_array_equal(table.frame["a"][:4], [NAN, -7, -7, 0])

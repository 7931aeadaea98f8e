"""SPSS, Stata, SAS, ARFF and JSON files, and Parquet's rarer types, to train on and to score."""

import gzip
import json
import uuid
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from dashboard.cli import main
from ebm_engine import DataError, read_table, score_table, train_table

ROWS = 300  # more than a statistics file's first read
RNG = np.random.default_rng(0)
PLANS = {1: "Basic", 2: "Plus", 3: "Prémium"}
CODED = pd.DataFrame({"age": RNG.integers(18, 80, ROWS), "plan": RNG.integers(1, 4, ROWS)})
CODED["spend"] = (CODED["age"] + 20 * CODED["plan"] + RNG.integers(0, 9, ROWS)) / 4
CLEAN = CODED.assign(plan=CODED["plan"].map(PLANS))


def labelled(write, **more):
    return lambda path: write(CODED, path, variable_value_labels={"plan": PLANS}, **more)


def write_arff(path):
    declarations = "@attribute age integer\n@attribute plan {Basic,Plus,Prémium}\n"
    body = CLEAN.to_csv(index=False, header=False)
    text = f"@relation r\n{declarations}@attribute spend real\n@data\n{body}"
    path.write_text(text, "utf-8")


WRITERS = {
    "t.sav": labelled(pyreadstat.write_sav),
    "t.zsav": labelled(pyreadstat.write_sav, compress=True),
    "t.dta": labelled(pyreadstat.write_dta),
    "old.dta": lambda path: CODED.to_stata(path, write_index=False, value_labels={"plan": PLANS}),
    "t.xpt": lambda path: pyreadstat.write_xport(CLEAN, path),
    "t.arff": write_arff,
    "t.parquet": CLEAN.to_parquet,
    "t.xlsx": lambda path: CLEAN.to_excel(path, index=False),
    "t.jsonl": lambda path: CLEAN.to_json(path, orient="records", lines=True),
    "lists.json": lambda path: path.write_text(json.dumps(CLEAN.to_dict("list")), "utf-16"),
    **{
        f"{orient}.json": lambda path, orient=orient: CLEAN.to_json(path, orient=orient, indent=1)
        for orient in ("records", "split", "columns", "index")
    },
    "table.json": lambda path: CLEAN.to_json(path, orient="table", index=False),
}


@pytest.fixture(scope="module")
def model():
    return train_table(CLEAN, "spend", interactions=0)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_table_and_scores_packed_or_not(tmp_path, saved, model, name):
    WRITERS[name](path := tmp_path / name)
    with zipfile.ZipFile(tmp_path / "zipped", "w") as archive:
        archive.write(path, name)
        archive.writestr("README.txt", "About the table. " * 9000)
    for source in (path, saved(gzip.compress(path.read_bytes())), tmp_path / "zipped"):
        pd.testing.assert_frame_equal(read_table(source).frame.astype({"plan": "str"}), CLEAN)
    np.testing.assert_array_equal(score_table(model, path)["prediction"], model.predict(CLEAN))


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "t.dta", "records.json", "t.jsonl", "t.arff"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, saved, name):
    WRITERS[name](path := tmp_path / name)
    content = path.read_bytes()
    cut = (
        content[: content.rindex(b",")] if "arff" in name else content[: len(content) * 2 // 3 + 1]
    )
    with pytest.raises(DataError, match=r"cut short|Line 305 .* too few values"):
        read_table(saved(cut))


def test_spss_gives_order_dates_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame(
        {
            "mood": [3, 1, 9, 2],
            "seen": [date(2024, 2, 1), None, date(2024, 3, 1), date(2024, 3, 2)],
            "town": ["N", "", "S", "X"],
            "same": [1, 2, 3, 3],
        }
    )
    labels = {
        "mood": {1: "Low", 2: "Fair", 3: "High", 9: "Refused"},
        "town": {"N": "North", "S": "South"},
        "same": {1: "Other", 2: "Other", 3: "Bus"},
    }
    more = {"missing_ranges": {"mood": [9]}, "variable_measure": {"mood": "ordinal"}}
    pyreadstat.write_sav(frame, path := tmp_path / "t.sav", variable_value_labels=labels, **more)
    table = read_table(path)
    mood = table.frame["mood"].cat
    assert mood.ordered and list(mood.categories) == ["Low", "Fair", "High"]
    assert mood.codes.tolist() == [2, 0, -1, 1]
    assert table.frame["seen"].dt.day.fillna(0).tolist() == [1, 0, 1, 2]
    assert table.frame["town"].dropna().tolist() == ["North", "South", "X"]
    assert table.frame["same"].tolist() == ["Other (1)", "Other (2)", "Bus", "Bus"]
    assert "declares as missing" in " ".join(table.notes)


def test_a_portable_spss_file_is_read(tmp_path):
    pyreadstat.write_por(CODED.rename(columns=str.upper), path := tmp_path / "t.por")
    np.testing.assert_allclose(read_table(path).frame, CODED)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_labels_are_used_as_in_training_whichever_codes_a_new_file_has(tmp_path):
    def written(frame):
        labels = {"plan": PLANS, "age": {79: "79 or more"}}
        pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_value_labels=labels)
        return tmp_path / "t.dta"

    table = read_table(path := written(CODED))
    assert table.frame["age"].tolist() == CODED["age"].tolist()
    assert "79 = 79 or more" in table.doubts[0]
    assert read_table(path, columns={"plan": "number"}).frame["plan"].sum() == CODED["plan"].sum()
    assert "79 or more" in set(read_table(path, columns={"age": "category"}).frame["age"])
    model = train_table(path, "spend", interactions=0)
    scored = score_table(model, written(pd.DataFrame({"age": [79, 79], "plan": [3, 4]})))
    expected = model.predict(pd.DataFrame({"age": [79, 79], "plan": ["Prémium", "4"]}))
    np.testing.assert_array_equal(scored["prediction"], expected)


ARFF = """% Simulated
@RELATION two words
@ATTRIBUTE\t'the size'\tINTEGER [0,9]
@attribute kind{ 0, 'a b' ,c}
@attribute note string
@attribute day DATE "yyyy-MM-dd"

@DATA
1.5,\t'a b' , "it's",2024-02-01,
% a comment
?, c\t,?,?
{0 3, 2 x, 3 2024-02-03}
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_arff_may_be_padded_sparse_or_dated(saved, ending):
    frame = read_table(saved("\ufeff" + ARFF.replace("\n", ending))).frame
    assert frame["the size"].fillna(0).tolist() == [1.5, 0, 3]
    assert frame["kind"].tolist() == ["a b", "c", "0"]
    assert frame["note"].dropna().tolist() == ["it's", "x"]
    assert frame["day"].dt.day.fillna(0).tolist() == [1, 0, 3]


@pytest.mark.parametrize(
    ("line", "cause"), [("1,d,x,?", "does not declare"), ("one,c,x,?", "text in a numeric")]
)
def test_a_faulty_arff_line_is_named(saved, line, cause):
    with pytest.raises(DataError, match=f"Line 13 .*{cause}"):
        read_table(saved(ARFF + line))


def test_json_records_may_be_nested_uneven_and_wrapped(saved):
    people = [
        {"id": 12345678901234567890, "home": {"zip": "007"}, "pay": 1.234, "tags": ["a"]},
        {"id": 2, "home": None, "pay": float("nan"), "vip": False},
        {"id": 3, "home": {"zip": "010"}, "pay": 0, "vip": True},
    ]
    path = saved(json.dumps({"result": {"people": people}, "links": [{"to": 1}], "count": 3}))
    table = read_table(path)
    assert table.frame.astype(object).fillna("").to_dict("list") == {
        "id": ["12345678901234567890", "2", "3"],
        "home.zip": ["007", "", "010"],
        "pay": [1.234, "", 0],
        "vip": ["", "False", "True"],
    }
    assert "'result.people'" in table.doubts[0] and "'tags': skipped" in table.doubts[1]
    assert read_table(path, sheet="links").frame["to"].tolist() == [1]


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("around", ["// exported today\n{}", "```json\n{}\n```\n"])
def test_json_may_have_a_comment_or_a_fence(saved, around, lines):
    text = around.format(CLEAN.to_json(orient="records", lines=lines))
    pd.testing.assert_frame_equal(read_table(saved(text)).frame, CLEAN)


@pytest.mark.parametrize("text", ["[[1, 2], [3, 4]]", '[{"a": 1}, 2]'])
def test_json_without_records_is_refused(saved, text):
    with pytest.raises(DataError, match="holds no records"):
        read_table(saved(text))


def test_parquet_with_rare_types_is_scored_and_keeps_its_identifiers(tmp_path, model):
    ids = [uuid.UUID(int=2**127 + at) for at in range(3)]
    rare = {
        "uuid": pa.array([one.bytes for one in ids], pa.uuid()),
        "hash": pa.array([b"\xff\x01", None, b"US"], pa.binary(2)),
        "json": pa.array(["{}"] * 3, pa.json_()),
        "view": pa.array(["a"] * 3, pa.string_view()),
        "half": pa.array(np.ones(3, np.float16)),
        "none": pa.nulls(3),
        "month": pa.array(pd.period_range("2024-01", periods=3, freq="M")),
        "band": pa.array(pd.Series(pd.cut([1, 5, 9], [0, 4, 10])).astype("interval")),
        "blob": pa.array([b"\xff"] * 3).dictionary_encode(),
        "list": pa.array([[1]] * 3),
    }
    parquet.write_table(pa.table(CLEAN[:3].to_dict("list") | rare), path := tmp_path / "t.parquet")
    model.save(tmp_path / "model.json")
    main(["predict", str(tmp_path / "model.json"), str(path), "--out", str(tmp_path / "out.csv")])
    scored = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert scored["uuid"].tolist() == list(map(str, ids))
    assert scored["hash"].tolist() == ["0xff01", "", "US"]
    assert scored["month"].tolist() == ["2024-01", "2024-02", "2024-03"]
    np.testing.assert_allclose(scored["prediction"], model.predict(CLEAN[:3]))


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("cell", ['{"k":1}', "{}", "[[1]]", "[[page]]"])
def test_a_table_may_have_json_in_its_first_cell(saved, cell, separator):
    path = saved("".join(f"{cell}{separator}{row}\n" for row in range(9)))
    for options in ({}, {"separator": separator}, {"header_row": 0}):
        assert read_table(path, **options).frame.iloc[-1].tolist() == [cell, 8]


def test_a_separator_makes_json_lines_a_table_of_text(saved):
    frame = read_table(saved('{"k":1}\n{"k":2}\n'), separator="tab", header_row=0).frame
    assert frame.iloc[:, 0].tolist() == ['{"k":1}', '{"k":2}']


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_decimal_comma_spares_the_true_numbers_of_json(saved, decimal):
    columns = {
        "true": [1.234, 2.125, 3],
        "mixed": [1.234, "2,5", "3,5"],
        "gap": [1.234, "NA", 2.125],
    }
    frame = read_table(saved(json.dumps(columns)), decimal=decimal).frame
    pd.testing.assert_frame_equal(
        frame, pd.DataFrame({**columns, "mixed": [1.234, 2.5, 3.5], "gap": [1.234, None, 2.125]})
    )

"""The query, run on SQLite, DuckDB and PostgreSQL."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from engine.export.cases import BUILDERS, around, case, scored, staircases
from engine.export.databases import connected

from ebm_engine import EBMError
from ebm_engine.export import DIALECTS
from ebm_engine.model import Notation, Style, TrainingFile, class_names

ONE_CUT = np.array([0.5])


@pytest.fixture(scope="module", params=DIALECTS)
def database(request):
    with connected(request.param) as database:
        yield database


@pytest.fixture
def check(database, exported):
    """Run a case, compare the results, and give the names of the columns before them."""

    def run(case, rows=None, types=None, table="data", written_as="data"):
        database.load(case.rows if rows is None else rows, written_as, types)
        path = exported(case.model, "sql", dialect=database.dialect, table=table)
        names, rows = database.run(path.read_text("utf-8"))
        results = ["prediction", *(f"probability_{name}" for name in class_names(case.model))]
        start = len(names) - len(results)
        assert names[start:] == results
        case.check([row[start] for row in rows], [row[start + 1 :] for row in rows])
        return names[:start]

    return run


@pytest.mark.parametrize("name", BUILDERS)
def test_the_query_predicts_as_the_model_does(check, name):
    assert check(case(name)) == list(case(name).rows)


def test_other_columns_come_through_whatever_their_names(check, database, exported):
    given = case("binary")
    rows = given.rows.assign(value=np.arange(len(given.rows)), bin_1="x", score_0=-1, top=0.5)
    assert check(given, rows) == list(rows)
    database.connection.execute("DROP VIEW IF EXISTS recent")
    database.connection.execute("CREATE VIEW recent AS SELECT * FROM data WHERE value > 87")
    query = exported(given.model, "sql", dialect=database.dialect, table="recent").read_text(
        "utf-8"
    )
    _, found = database.run(f"SELECT value, bin_1, prediction FROM ({query}) AS scored")
    database.connection.execute("DROP VIEW recent")
    assert found == [(row, "x", given.predictions[row]) for row in (88, 89)]


def test_columns_may_have_other_types(check):
    given = case("regression")
    rows = given.rows[7:].assign(
        amount=lambda rows: rows["amount"].clip(-1e4, 1e4).round(),
        tenths=lambda rows: rows["tenths"].clip(-9, 9).round(2),
        joined=lambda rows: rows["joined"].dt.floor("D"),
    )
    types = {"amount": "INTEGER", "tenths": "DECIMAL(9, 2)", "zone": "SMALLINT", "joined": "DATE"}
    check(scored(given.model, rows), types=types)
    check(scored(given.model, rows), types={"zone": "DECIMAL(9, 2)"})
    texts = {
        name: rows[name].astype("Int64").astype(str).fillna(" ") for name in ("zone", "amount")
    }
    check(scored(given.model, rows), rows.assign(**texts))


def test_a_time_zone_becomes_utc(check):
    given = case("recipe")
    local = given.rows["seen"].dt.tz_localize("UTC").dt.tz_convert("Etc/GMT+5")
    check(given, given.rows.assign(seen=local), {"seen": "TIMESTAMPTZ"})
    check(given, given.rows.assign(seen=local.astype(str)))


def test_thousands_of_cuts_are_read_exactly(check):
    rng = np.random.default_rng(0)
    cuts = np.unique([*rng.normal(size=400), *rng.normal(size=1600).round(6)])
    rows = pd.DataFrame({"x": around(cuts)[: 2 * len(cuts) : 3]})
    check(scored(staircases({"x": cuts}), rows))


def test_more_terms_than_an_expression_can_be_deep(check):
    names = [f"x{number}" for number in range(1100)]
    rows = pd.DataFrame(np.random.default_rng(0).random((2, len(names))), columns=names)
    small = dict.fromkeys(names, "REAL")  # a row of PostgreSQL must fit a page
    check(scored(staircases(dict.fromkeys(names, ONE_CUT)), rows), types=small)


def test_a_mean_too_large_for_a_double_is_infinite(check):
    given = case("log link")
    with np.errstate(over="ignore"):
        check(scored(replace(given.model, intercept=np.array([800.0])), given.rows))


def test_a_feature_named_like_a_result_gets_a_prefix(check):
    rows = pd.DataFrame({"prediction": [0.0, 1.0], "input_prediction": [1.0, 0.0]})
    given = scored(staircases(dict.fromkeys(rows, ONE_CUT)), rows)
    assert check(given) == ["input_input_prediction", "input_prediction"]


@pytest.mark.parametrize(
    ("table", "written_as"), [('my "order"; --', '"my ""order""; --"'), ("ebm_bins", "ebm_bins")]
)
def test_any_table_name_is_only_a_name(check, table, written_as):
    check(case("regression"), table=table, written_as=written_as)


def test_a_table_may_have_a_schema(check, database):
    table = "public.sales" if database.dialect == "postgresql" else "main.sales"
    check(case("regression"), table=table, written_as=table)


def test_a_missing_column_is_an_error(check):
    with pytest.raises(Exception, match="colour"):
        check(case("regression"), case("regression").rows.drop(columns="colour"))


@pytest.mark.parametrize(
    ("names", "refusals"),
    [
        (["age", "Age"], {"sqlite": "ignores letter case", "duckdb": "ignores letter case"}),
        (["가" * 21 + "나", "가" * 21 + "다"], {"postgresql": "first 63 bytes"}),
        (["가" * 30], {}),
    ],
)
def test_names_that_a_database_confuses_are_refused(check, database, exported, names, refusals):
    rows = pd.DataFrame(np.eye(len(names)), columns=names)
    given = scored(staircases(dict.fromkeys(names, ONE_CUT)), rows)
    if database.dialect in refusals:
        with pytest.raises(EBMError, match=refusals[database.dialect]):
            exported(given.model, "sql", dialect=database.dialect)
    else:
        check(given)


@pytest.mark.parametrize(("dialect", "limit"), [("sqlite", "2,000"), ("postgresql", "1,664")])
def test_too_many_columns_are_refused(exported, tmp_path, dialect, limit):
    model = staircases({f"x{number}": ONE_CUT for number in range(2001)})
    with pytest.raises(EBMError, match=f"allows {limit} columns in a SELECT"):
        exported(model, "sql", dialect=dialect)
    assert not list(tmp_path.iterdir())


def test_times_and_durations_may_be_text(check):
    given = case("clocks")
    seconds = given.rows["wait"].dt.total_seconds()

    def with_colons(size):
        minutes, rest = divmod(abs(size), 60)
        return f"{'-' * (size < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:04.1f}"

    starts = given.rows["start"].map(lambda at: str(at).removesuffix(":00"), na_action="ignore")
    check(
        given, pd.DataFrame({"start": starts, "wait": seconds.map(with_colons, na_action="ignore")})
    )


def test_a_time_may_end_in_am_or_pm(check):
    given = case("clocks")
    starts = given.rows["start"].map(lambda at: f"{at:%I:%M:%S %p}", na_action="ignore")
    check(given, given.rows.assign(start=starts))


def test_a_short_decimal_in_single_precision_stays_on_its_side_of_a_cut(check, database):
    rows = pd.DataFrame({"x": np.arange(1, 10) / 10})
    check(scored(staircases({"x": rows["x"].to_numpy()}), rows), types={"x": "REAL"})


def test_a_duration_of_two_fields_is_read_as_in_training(check):
    given = case("clocks")
    file = TrainingFile(notations={"wait": Notation(Style.MINUTES_SECONDS)})
    model = replace(given.model, schema=replace(given.model.schema, training_file=file))
    texts = {"3:45": 225, "75:10": 4510, "-2:05": -125, "1:23.5": 83.5, "1:00:30": 3630}
    rows = given.rows[: len(texts)].assign(wait=pd.to_timedelta(list(texts.values()), "s"))
    check(scored(model, rows), rows.assign(wait=list(texts)))

"""Files are parsed by jobs, on a real `ebm serve`. One that cannot be read is kept."""

import gzip
import io
import json
import os
import re
from contextlib import contextmanager

import psutil
import pytest
import requests
import xlsxwriter
from analyst import eventually
from stocked import CSV, ENDLESS, add_run, run_here, served

from dashboard.storage.processes import process_identity, this_machine
from dashboard.storage.status import Status
from ebm_engine.model import ReadOptions

TOWNS = "город,цена\n" + "".join(f"Уфа-{row % 3},{row}\n" for row in range(12))
PAGE = {"Prefer": "respond-async"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = "--max-jobs", "1", "--job-megabytes", "600"
    with served(tmp_path_factory.mktemp("workspace"), *flags) as found:
        yield found


@pytest.fixture(scope="module")
def model(server):
    return run_here(server.workspace, add_run(server.workspace, server.data, interactions=0)).model


def upload(server, content, route="", **headers):
    headers |= {"X-File-Name": "a.csv"}
    return requests.post(f"{server.address}/_upload{route}", content, headers=headers).json()


def page(server, address):
    server.visitor.open(address)
    return json.dumps(server.visitor.props["page"], ensure_ascii=False)


def data_of(answer):
    return re.search(r"data=(\w+)", answer["url"])[1]


def press(server, button, **values):
    """Fill in these controls, press the button, and give the answer as text."""
    for name, value in values.items():
        server.visitor.props[name.replace("_", "-", 1)]["value"] = value
    return json.dumps(server.visitor.call(*server.visitor.change(button, n_clicks=1)))


def read_again(server, data, button="read-again", **values):
    server.visitor.open(f"data?data={data}&column={values.pop('column', '')}")
    answer = press(server, button, **values)
    eventually(lambda: not server.workspace.runs.active())
    return answer


def scored(server, model, content):
    answer = upload(server, content, f"/score/{model}")
    server.visitor.launch(answer["run"])
    eventually(lambda: not server.workspace.runs.active())
    return page(server, answer["url"])


def score_again(server, **values):
    run = json.loads(press(server, "score-again", **values))["sideUpdate"]["launch"]["data"]
    server.visitor.launch(run)
    return server.reaches(run, "done").result.file.rows


@contextmanager
def no_slot_for_files(server):
    """This process poses as the job that reads another file."""
    runs, me = server.workspace.runs, process_identity(os.getpid())
    run = runs.add_reading(server.workspace.datasets.get(server.data), ReadOptions())
    runs.queue.join(runs.folder(run), "")
    runs.report(run, Status("running", process=me, machine=this_machine()))
    try:
        yield
    finally:
        runs.delete(run)


def test_a_file_does_not_wait_for_training(server, model):
    server.reaches(training := server.start(**ENDLESS), "running")
    known = len(server.workspace.runs.listing())
    assert server.workspace.datasets.table(data_of(upload(server, CSV))).rows == 600
    file = server.workspace.models.file(model).read_bytes()
    assert upload(server, file, "/model")["url"].startswith("summary?model=")
    assert len(server.workspace.runs.listing()) == known
    server.visitor.launch(scoring := upload(server, CSV, f"/score/{model}")["run"])
    server.reaches(scoring, "done")
    assert server.workspace.runs.status(training).state == "running"
    server.workspace.runs.signal(training, "cancel")


@pytest.mark.parametrize("route", ["", "/model"])
def test_a_greedy_file_ends_its_job_and_leaves_the_server_alone(server, route):
    if route:
        content = b'{"format": "ebm-workbench-model", "terms": [' + b"[]," * 10_000_000 + b"[]]}"
    else:
        content = gzip.compress(b"a,b,c,d\n" + b"1,2,3,4\n" * 20_000_000, 1)
    web = psutil.Process(server.process.pid)
    before, answer = web.memory_info().rss, upload(server, content, route)
    assert "memory limit of 600 MB" in answer["error"]
    assert web.memory_info().rss - before < 50e6
    if not route:
        assert "--job-megabytes" in page(server, answer["url"])
        assert "read-again" in server.visitor.props


def test_a_job_that_cannot_watch_itself_is_ended_from_outside(tmp_path):
    """Suspending a job stands in for a parser that keeps Python's lock."""
    with served(tmp_path, "--max-jobs", "1", "--job-seconds", "4") as server:
        for seed, state in enumerate(["cancelled", "failed"]):
            run = server.start(**ENDLESS, random_state=seed)
            eventually(lambda run=run: server.workspace.runs.status(run).seconds > 0.5)
            (job := psutil.Process(server.reaches(run, "running").process[0])).suspend()
            if state == "cancelled":
                server.workspace.runs.signal(run, "cancel")
            eventually(lambda job=job: not process_identity(job.pid))
            assert server.workspace.runs.status(run).state == state
        assert "time limit of 4 s" in server.workspace.runs.status(run).message


def test_a_slow_reading_shows_its_progress_and_can_be_cancelled_and_repeated(server, model):
    file = server.workspace.models.file(model).read_bytes()
    with no_slot_for_files(server):
        answer, importing = upload(server, CSV, **PAGE), upload(server, file, "/model", **PAGE)
        assert "Waiting, number 2 in the queue" in page(server, importing["url"])
        assert "is being read" in page(server, answer["url"])
        server.workspace.runs.signal(server.visitor.props["watched"]["data"]["run"], "cancel")
    assert "It was cancelled" in page(server, answer["url"])
    read_again(server, data_of(answer))
    assert "600 rows" in page(server, answer["url"])
    assert f"summary?model={server.reaches(importing['run'], 'done').model}" in page(
        server, importing["url"]
    )


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", TOWNS), ("gb18030", TOWNS.replace("Уфа", "广州"))]
)
def test_a_file_in_another_encoding_is_kept_and_can_be_read(server, encoding, text):
    data = data_of(upload(server, text.encode(encoding)))
    assert ",11" in page(server, f"data?data={data}")
    read_again(server, data, read_encoding=encoding)
    frame = server.workspace.datasets.table(data).frame
    assert frame.to_csv(index=False, float_format="%g", lineterminator="\n") == text


def test_a_ragged_file_is_kept_and_the_train_page_says_what_to_do(server):
    answer = upload(server, "a;b\n" + "1,5;2\n" * 9 + "3;4;5\n" + "6;7\n" * 9)
    assert "error" not in answer
    assert "The Data page says why" in page(server, f"train?data={data_of(answer)}")
    read_again(server, data_of(answer), read_encoding="utf-32")
    assert "utf-32" in server.workspace.datasets.get(data_of(answer)).fault
    page(server, answer["url"])
    assert server.visitor.props["read-encoding"]["value"] == "utf-32"
    read_again(server, data_of(answer), read_encoding="auto", read_separator="|")
    assert server.workspace.datasets.table(data_of(answer)).rows == 19


def workbook(first_sheet, second_sheet):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, lines in {"Cover": first_sheet, "Rows": second_sheet}.items():
            sheet = book.add_worksheet(name)
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line.split(","))
    return file.getvalue()


def test_a_workbook_that_opens_on_an_empty_sheet_offers_the_others(server):
    answer = upload(server, workbook([], ["age", "31", "45"]))
    assert "'Cover'" in answer["error"]
    page(server, answer["url"])
    assert not server.visitor.props["read-sheet-field"]["hidden"]
    read_again(server, data_of(answer), read_sheet="Rows")
    assert server.workspace.datasets.table(data_of(answer)).frame["age"].tolist() == [31, 45]


@pytest.mark.parametrize("content", [b"", b" \n\n", b"PAR1 cut short"])
def test_a_file_that_no_option_can_read_is_refused_with_no_retry(server, model, content):
    known = server.workspace.datasets.listing()
    assert list(upload(server, content)) == ["error"]
    assert server.workspace.datasets.listing() == known
    text = scored(server, model, content)
    assert "was not scored" in text and "again" not in text


def test_a_file_to_score_that_cannot_be_read_shows_its_lines_and_sheets(server, model):
    lines = CSV.decode().splitlines()[:20]
    text = scored(server, model, "\n".join([*lines[:9], lines[9] + ",1,2", *lines[10:]]))
    assert lines[1] in text and "Run it again" not in text and "Score again" in text
    scored(server, model, workbook(["note,page"] * 5, lines))
    assert not server.visitor.props["read-sheet-field"]["hidden"]
    assert score_again(server, read_sheet="Rows") == 19


def test_only_a_failure_of_the_machine_offers_a_retry(server, monkeypatch):
    def ending(**parameters):
        run_here(server.workspace, run := add_run(server.workspace, server.data, **parameters))
        return page(server, f"train?data={server.data}&run={run}")

    text = ending(monotone_constraints={"colour": 1})
    assert "This run failed" in text and "Run it again" not in text

    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("dashboard.storage.models.Models.add", fail)
    assert "Run it again" in ending(interactions=0, max_rounds=1)


def test_choices_about_columns_come_back_with_their_columns(server):
    rows = [f"2024-01-{day:02},{-200 if day % 4 == 0 else day}" for day in range(1, 29)]
    datasets, data = (
        server.workspace.datasets,
        data_of(upload(server, "\n".join(["day,ozone", *rows]))),
    )
    rules = {"ozone": {"missing": "-200"}, "day": {"parts": "weekday"}}
    datasets.read_again(data, ReadOptions(columns=rules, leave_out="day (weekday) = Sunday"))
    before = datasets.table(data)

    read_again(server, data, read_header_row="0")
    assert datasets.table(data).rows == 29
    text = page(server, f"data?data={data}")
    assert "settings for 'ozone', 'day'" in text and "day (weekday) = Sunday" in text
    assert "Nothing was changed" in read_again(server, data, read_header_row="x")
    read_again(server, data, read_footer_rows="1")

    read_again(server, data, read_header_row="", read_footer_rows="")
    assert datasets.table(data).reading.options == before.reading.options
    assert datasets.table(data).frame.equals(before.frame)
    assert "Set aside" not in page(server, f"data?data={data}")

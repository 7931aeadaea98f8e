"""A workspace that the release's own jobs filled opens whole, through the app."""

import os
import re
import zipfile

import pytest
from released import observing
from released.observing import FROZEN, changes, recorded
from visitor import Visitor, strings

STORED, ARCHIVE = recorded("workspace"), FROZEN / "workspace.zip"
MODEL_PAGES = [
    *(f"{page}?" for page in ("data", "train", "summary", "features", "pairs", "rows")),
    *(f"{page}?mode=edit&" for page in ("features", "pairs")),
    *(f"performance?view={view}&" for view in ("overall", "slices", "fairness")),
    *(f"compare?view={view}&" for view in ("compare", "models", "tune", "simplify")),
    *(f"use?view={view}&" for view in ("score", "export", "http", "import")),
]
TROUBLE = re.compile(
    r"card empty failed|cannot be shown|went wrong|An unexpected|damaged|no such page"
    r"|not in the workspace|No model yet|This run died",
    re.IGNORECASE,
)


def unpacked(folder):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    for path in folder.rglob("*"):
        os.utime(path, (1e9, 1e9))  # old enough for the server's tidying to consider
    return folder


def stored_bytes(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        return archive.read(name)


class Browser(Visitor):
    def open(self, address):
        """The text of the page, and that of the whole answer, which has the header too."""
        answer = self.answer("page.children", {"route": {"url": address, "at": 0}})
        return "\n".join(strings(answer["response"]["page"])), "\n".join(strings(answer))

    def shows(self, address, *, anywhere=(), on_the_page=()):
        page, whole = self.open(address)
        assert not TROUBLE.search(whole), (address, page[:500])
        assert [text for text in anywhere if text not in whole] == [], address
        assert [text for text in on_the_page if text not in page] == [], address


@pytest.fixture(scope="module")
def browser(serve, tmp_path_factory):
    return Browser(serve(unpacked(tmp_path_factory.mktemp("workspace"))))


def each(kind):
    names = [item if kind == "data" else item["name"] for item in STORED[kind].values()]
    return pytest.mark.parametrize("item", STORED[kind], ids=names)


def test_the_workspace_page_lists_everything(browser):
    names = [one["name"] for kind in ("models", "runs") for one in STORED[kind].values()]
    browser.shows("workspace", on_the_page=[*STORED["data"].values(), *names])
    browser.shows("jobs")


@each("data")
def test_a_data_sets_pages_open(browser, item):
    name = STORED["data"][item]
    browser.shows(f"data?data={item}", anywhere=[name])
    if name != "ragged.csv":  # which is unread, so there is nothing to train on
        browser.shows(f"train?data={item}", anywhere=[name])


@each("models")
def test_a_models_pages_open(browser, item):
    for page in MODEL_PAGES:
        browser.shows(f"{page}model={item}", anywhere=[STORED["models"][item]["name"]])


@each("models")
def test_a_model_answers_and_downloads_as_it_did(browser, item):
    answers = observing.api(browser.client, item, STORED["body"])
    assert changes(STORED["models"][item]["api"], answers) == []
    download = browser.client.get(f"/_download/{item}")
    assert download.data == stored_bytes(f"models/{item}/model.json")
    assert download.headers["Content-Disposition"].startswith("attachment")


@each("runs")
def test_a_run_opens_with_its_rows_and_download(browser, item):
    run = STORED["runs"][item]
    browser.shows(run["address"])
    download = browser.client.get(f"/_download/scored/{item}")
    if run["is_scored"]:
        assert download.data == stored_bytes(f"runs/{item}/scored.csv")
        for row in (0, 3, 4):  # the last two have an exposure of zero, and none
            browser.shows(f"rows?model={run['about']}&scored={item}&row={row}")
    else:
        assert download.status_code == 404


def test_pages_show_the_stored_findings_notes_and_results(browser):
    for address, texts in STORED["shown"].items():
        browser.shows(address, on_the_page=texts)


def test_it_takes_new_uploads(serve, tmp_path):
    browser, content = Browser(serve(unpacked(tmp_path))), (FROZEN / "new.csv").read_bytes()
    data = observing.upload(browser.client, "/_upload", "caf%C3%A9.csv", content).json
    browser.shows(data["url"], anywhere=["café.csv"])
    route = f"/_upload/score/{next(iter(STORED['models']))}"
    scoring = observing.upload(browser.client, route, "later.csv", content).json
    assert f"run={scoring['run']}" in scoring["url"]
    browser.shows(scoring["url"], anywhere=["later.csv"])
    assert observing.upload(browser.client, "/_upload/model", "rows.json", content).json["error"]


def test_these_checks_notice_a_page_that_fails(browser):
    with pytest.raises(AssertionError):
        browser.shows(f"summary?model={'0' * 12}")

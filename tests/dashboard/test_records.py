"""Typed records read the JSON of workspace format 1, and write what its first release reads."""

import json
import math
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.credentials import Credential
from dashboard.storage.datasets import ReadingRecord
from dashboard.storage.json_files import as_document, read_record, write_record
from dashboard.storage.models import DraftRecord, History
from dashboard.storage.queue import TicketRecord
from dashboard.storage.records import DamagedItem, ShareOffer, TrainRun
from dashboard.storage.results import StudyResult, decode_result
from dashboard.storage.status import RunState, Status
from ebm_engine.model import ReadOptions

RELEASED = Path(__file__).parent / "formats" / "1" / "workspace"
ID = "0123456789ab"
RECIPE = {"target": "y", "task": "classification", "features": ["x"], "positive": []}
RECIPE |= {"threshold": 300, "threshold_test": ">="}
RECIPE |= dict.fromkeys(("weight", "exposure", "group", "time"))
ROWS = {"data": "a" * 12, "reading": "b" * 12, "subject": "y", "parameters": {}}
NO_ROWS = {"data": None, "reading": None, "subject": "y"}
SHARE = {"owner": "c" * 32, "by": "a@example.org", "to": "b@example.org"}
CHANGE = {"recipe": RECIPE, "before": ID, "change": "Refitted on all rows"}
SCORING = {"kind": "score", "about": ID, **NO_ROWS, "file_name": "y", "reasons": 3}
ITEMS = {
    "unread": ("data", {"file_name": "a", "reading": None, "fault": "Ragged.", "first_lines": []}),
    "sample": (
        "data",
        {"file_name": "a", "reading": ID, "sample": "k", "about": "Real.", "suggested": {"a": 1}},
    ),
    "imported": ("model", NO_ROWS),
    "shared": ("model", NO_ROWS | {"shared": SHARE}),
    "edited": ("model", ROWS | CHANGE | {"dismissed": ["[]"], "shared_with": ["b@example.org"]}),
    "refitted": ("model", ROWS | CHANGE | {"refit": ID, "run": ID}),
    "retraining": ("run", {"kind": "train", **ROWS, **CHANGE, "cutoff": 0.4, "purpose": "Audit"}),
    "refitting": ("run", {"kind": "train", **ROWS, **CHANGE, "refit": ID, "model_name": "All"}),
    "compare": ("run", {"kind": "compare", "about": ID, **ROWS, "folds": 0}),
    "tune": ("run", {"kind": "tune", "about": ID, **ROWS, "seconds": 30}),
    "simplify": ("run", {"kind": "simplify", "about": ID, **ROWS}),
    "score": ("run", SCORING | {"options": asdict(ReadOptions(header_row=2))}),
}


def stocked(folder, kind, fields):
    store = Workspace(folder).stores[kind]
    (store.root / ID).mkdir()
    path = store.root / ID / "item.json"
    path.write_text(json.dumps({"name": "An item", "created": 1.5, **fields}))
    return store, path


@pytest.mark.parametrize("variant", ITEMS)
def test_an_item_is_written_as_it_was_read(tmp_path, variant):
    store, path = stocked(tmp_path, *ITEMS[variant])
    before = json.loads(path.read_text())
    write_record(path, replace(store.get(ID), id=""))
    assert json.loads(path.read_text()) == before


@pytest.mark.parametrize(
    ("name", "kind"),
    [("reading", ReadingRecord), ("status", Status), ("history", History), ("draft", DraftRecord)],
)
def test_the_released_files_are_written_as_they_were_read(tmp_path, name, kind):
    paths = list(RELEASED.rglob(f"{name}.json"))
    assert paths
    for path in paths:
        write_record(copy := tmp_path / path.name, read_record(path, kind, decode_result))
        usual = {"draft": {"tab": None}, "status": {"machine": None, "place": None}}.get(name, {})
        assert json.loads(copy.read_text()) == usual | json.loads(path.read_text())


@pytest.mark.parametrize(
    ("kind", "document"),
    [
        (TicketRecord, {"run": f"runs/{ID}", "keeper": "[]", "since": 1.5}),
        (Credential, {"user": {"id": "a", "name": "A", "email": None}, "name": "", "created": 1.5}),
        (ShareOffer, {"name": "A model", "subject": "y", "shared": SHARE}),
    ],
)
def test_the_sites_files_keep_their_keys(tmp_path, kind, document):
    (path := tmp_path / "record.json").write_text(json.dumps(document | {"later": 1}))
    assert as_document(read_record(path, kind)) == document


def test_undefined_and_infinite_figures_survive(tmp_path):
    point = {"sweep": 0, "stage": "pairs", "rounds": 1, "improved": False}
    point |= {"training_loss": math.inf, "validation_loss": None}
    result = StudyResult([{"auc": math.nan, "upper": np.float64("inf"), "better": np.True_}])
    write_record(path := tmp_path / "status.json", Status(curve=[point], result=result))
    assert '{"lines": [{"auc": NaN, "upper": Infinity, "better": true}]}' in path.read_text()
    status = read_record(path, Status, decode_result)
    assert status.curve == [point] and math.isnan(status.study_lines[0]["auc"])


def test_unknown_keys_are_no_damage_and_outlast_a_change(tmp_path):
    store, path = stocked(tmp_path, "model", NO_ROWS | {"later": [math.nan], "dismissed": ["a"]})
    store.update(ID, dismissed=[])
    assert store.items()[0].dismissed == []
    assert '"later": [NaN]' in path.read_text()


@pytest.mark.parametrize(
    "fault", [{"kind": "dance"}, {"recipe": RECIPE | {"features": []}}, {"data": 7}]
)
def test_a_record_of_the_wrong_shape_is_damaged_and_can_be_deleted(tmp_path, fault):
    store, _ = stocked(tmp_path, "run", {"kind": "train", **ROWS, "recipe": RECIPE} | fault)
    assert [type(item) for item in store.listing()] == [DamagedItem]
    assert store.items() == []
    store.delete(ID)
    assert store.listing() == []


@pytest.mark.parametrize("fault", [{"state": "asleep"}, {"result": 3}, {"result": {}}])
def test_a_status_of_the_wrong_shape_is_a_failure(tmp_path, fault):
    runs = Workspace(shutil.copytree(RELEASED, tmp_path / "workspace")).runs
    run = runs.items()[0]
    (runs.folder(run.id) / "status.json").write_text(json.dumps({"state": "done"} | fault))
    assert runs.status(run.id).state is RunState.FAILED


def test_a_run_of_another_kind_is_refused(tmp_path):
    runs, _ = stocked(tmp_path, *ITEMS["tune"])
    with pytest.raises(WorkspaceError, match="another kind"):
        runs.get_as(ID, TrainRun)

"""The examples in the release's manual still run."""

import json
import shutil
import sys
import tempfile
import webbrowser
from pathlib import Path

import pytest
from released.observing import FROZEN, ebm

EXAMPLES = json.loads((FROZEN / "examples.json").read_bytes())


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_released_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "data", tmp_path / "data")
    shutil.copyfile(FROZEN / "churn_model.json", tmp_path / "model.json")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    names = {}
    sys.modules.pop("churn", None)
    try:
        for example in EXAMPLES[page]:
            if isinstance(example, str):
                sys.path_importer_cache.pop(str(tmp_path), None)  # an export may be new
                exec(compile(example, page, "exec"), names)
                assert len(opened) == example.count("\nshow(")
                opened.clear()
            else:
                status, _, said = ebm(*example)
                assert status == 0, said
                if "--out" in example:
                    assert Path(example[example.index("--out") + 1]).stat().st_size > 0
    finally:
        sys.modules.pop("churn", None)  # the present manual exports a module of that name too

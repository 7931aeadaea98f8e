"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import json
import re
import shlex
import shutil
import sys
import tempfile
import webbrowser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import dashboard
import ebm_engine
from dashboard.cli import main
from ebm_engine.model import FINDING_KINDS, read_model
from ebm_engine.scoring import score_records

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PNEUMONIA = ROOT / "data" / "pneumonia_simulated.csv"
SERVERS = ("serve", "worker")
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text("utf-8")


def examples(page):
    """In order: Python as its source, and an `ebm` command as a list of its arguments."""
    found = []
    for language, source in _BLOCK.findall(text(page)):
        if language == "python":
            found.append(source)
        elif language == "sh":
            lines = source.replace("\\\n", " ").splitlines()
            commands = [shlex.split(line, comments=True) for line in lines if line[:4] == "ebm "]
            found += [words[1:] for words in commands if words[1] not in SERVERS]
    return found


def links(page):
    prose = re.sub(r"`[^`\n]*`", "code", _BLOCK.sub("", text(page)))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", _BLOCK.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def unmentioned(names, page):
    spans = re.findall(r"`([^`\n]+)`", _BLOCK.sub("", text(page)))
    return set(names) - set(re.findall(r"[\w-]+", " ".join(spans)))


def leaves(value, path=()):
    """Nested JSON as one flat dict."""
    if not isinstance(value, dict | list) or not value:
        return {path: value or None}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, part in parts for at, leaf in leaves(part, (*path, key)).items()}


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    """The samples, and the simulated customers and their model that some pages speak of."""
    folder, rng, rows = tmp_path_factory.mktemp("docs"), np.random.default_rng(0), 400
    shutil.copytree(ROOT / "data", folder / "data")
    table = pd.DataFrame(
        {
            "tenure": rng.integers(1, 72, rows),
            "contract": rng.choice(["Monthly", "Yearly"], rows),
            "charges": rng.uniform(20, 120, rows).round(2),
        }
    )
    table.to_csv(folder / "new.csv", index=False)
    gone = rng.random(rows) < np.where(table["contract"] == "Monthly", 0.6, 0.1)
    table.assign(Churn=np.where(gone, "Yes", "No")).to_csv(folder / "churn.csv", index=False)
    files = str(folder / "churn.csv"), "--out", str(folder / "model.json")
    assert main(["train", *files, "--target", "Churn"]) == 0
    ebm_engine.load_model(folder / "model.json").export("onnx", folder / "churn.onnx")
    return folder


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, named_files, tmp_path, monkeypatch, capsys):
    shutil.copytree(named_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            sys.path_importer_cache.pop(str(tmp_path), None)  # an export may be new
            exec(compile(example, page.name, "exec"), names)
            assert len(opened) == len(re.findall(r"^show\(", example, re.MULTILINE))
            opened.clear()
        else:
            assert main(example) == 0, capsys.readouterr().err
            if "--out" in example:
                assert Path(example[example.index("--out") + 1]).stat().st_size > 0


def test_the_curl_example_gets_the_answer_that_is_shown(tmp_path):
    blocks = _BLOCK.findall(text(DOCS / "scoring.md"))
    words = next(shlex.split(source) for _, source in blocks if source.startswith("curl"))
    body = json.loads(words[words.index("-d") + 1])
    shown = next(json.loads(source) for language, source in blocks if language == "json")
    table, model = tmp_path / "table.csv", tmp_path / "model.json"
    pd.read_csv(PNEUMONIA)[[*body["rows"][0], "died"]].to_csv(table, index=False)
    assert main(["train", str(table), "--target", "died", "--out", str(model)]) == 0
    answer = {"rows": score_records(read_model(model), body["rows"], body["reasons"])}
    assert leaves(answer) == pytest.approx(leaves(shown), abs=0.01)


def test_the_tutorial_quotes_the_finding(tmp_path, capsys):
    assert main(["train", str(PNEUMONIA), "--target", "died", "--out", str(tmp_path / "m")]) == 0
    finding = re.search(r"pf_ratio is exactly 300 in \d+ rows", capsys.readouterr().out)
    assert finding[0] in text(DOCS / "tutorial.md")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "data" / "README.md"], ids=lambda page: page.name)
def test_links_anchors_and_images_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not resolves(link)] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(ROOT / "README.md"))
    shown = {(page.parent / link).resolve() for page in PAGES for link in links(page)}
    assert {picture.resolve() for picture in DOCS.rglob("*.png")} <= shown


def test_the_reference_has_every_public_name():
    estimators = [getattr(ebm_engine, name) for name in ebm_engine.__all__ if "Boosting" in name]
    results = ebm_engine.GlobalExplanation, ebm_engine.LocalExplanation, ebm_engine.Performance
    names = {*ebm_engine.__all__, *dashboard.__all__}
    names |= {name for kind in (*estimators, *results) for name in public(kind)}
    names |= {name for kind in estimators for name in kind().get_params()}
    # scikit-learn adds these, for routing metadata.
    names -= {name for name in names if re.fullmatch(r"set_\w+_request", name)}
    names -= public(BaseEstimator) | public(ClassifierMixin)
    assert unmentioned(names, DOCS / "python.md") == set()


def test_every_kind_of_finding_is_described():
    assert unmentioned(FINDING_KINDS, DOCS / "findings.md") == set()


def test_every_key_of_a_model_file_is_described(named_files, tmp_path):
    ebm = ebm_engine.load_model(named_files / "model.json").flatten("tenure", (1, 12))
    ebm.save(tmp_path / "edited.json")
    document = json.loads(text(tmp_path / "edited.json")) | {"settings": None, "recipe": None}
    document["schema"]["target"]["class_of_level"] = document["provenance"]["versions"] = None
    keys = {key for path in leaves(document) for key in path if isinstance(key, str)}
    assert {"checksum", "edited", "before_edits"} <= keys
    assert unmentioned(keys, DOCS / "model-file.md") == set()

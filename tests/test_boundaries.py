"""Rules of the layout that import-linter's contracts cannot state."""

import ast
import re
from importlib import import_module
from pathlib import Path

from ebm_engine.model import OBJECTIVES, every_loss

ROOT = Path(__file__).parent.parent
SOURCES = {
    path.relative_to(ROOT): ast.parse(path.read_text("utf-8"))
    for package in ("ebm_engine", "dashboard")
    for path in (ROOT / package).rglob("*.py")
}


def nodes(kind):
    return [
        (path, n) for path, tree in SOURCES.items() for n in ast.walk(tree) if isinstance(n, kind)
    ]


def test_code_outside_an_engine_package_takes_only_what_it_offers():
    taken = [
        (path, node.module, name.name)
        for path, node in nodes(ast.ImportFrom)
        if (parts := node.module.split("."))[0] == "ebm_engine"
        and tuple(parts[:2]) != path.parts[:2]
        and ROOT.joinpath(*parts[:2]).is_dir()
        for name in node.names
    ]
    assert len(taken) > 500
    assert [
        one for one in taken if one[2] not in getattr(import_module(one[1]), "__all__", ())
    ] == []


def test_only_the_losses_test_a_links_or_an_objectives_name():
    names = {*OBJECTIVES, *(loss.link.name for loss in every_loss())} - {"rmse", "log"}
    names -= {"quantile"}  # which is also a way to cut bins
    spelled = {path for path, node in nodes(ast.Constant) if node.value in names}
    assert {path for path in spelled if path.parts[2] not in ("losses", "links.py")} == set()
    compared = [
        (path, text)
        for path, node in nodes(ast.Compare)
        if re.search(r"link\.name|objective (==|!=|in) .?'", text := ast.unparse(node))
        and path.name != "file.py"
    ]
    assert compared == []

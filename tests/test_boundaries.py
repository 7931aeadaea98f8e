"""Rules of the layout that import-linter's contracts cannot state."""

import ast
import re
import subprocess
import sys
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
        and path.name != "file_entries.py"
    ]
    assert compared == []


def test_the_commands_summaries_are_their_modules_own():
    for name, summary in import_module("dashboard.cli.command")._COMMANDS.items():
        assert import_module(f"dashboard.cli.{name}").__doc__ == f"ebm {name}: {summary}"


def test_help_loads_no_numerical_library_and_training_no_scikit_learn(tmp_path):
    def loaded(*arguments):
        code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        code += "from dashboard.cli import main; sys.exit(main())"
        command = [sys.executable, "-c", code, *arguments]
        return set(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1].split())

    assert loaded("--help").isdisjoint({"numpy", "pandas", "plotly"})
    out = str(tmp_path / "model.json")
    modules = loaded("train", "data/diabetes.csv", "--target", "progression", "--out", out)
    assert "numba" in modules
    assert modules.isdisjoint({"sklearn", "scipy.stats", "dash"})

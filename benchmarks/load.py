"""One server under load: many analysts at once, many models in a row, and a full workspace."""

import argparse
import os
import random
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import requests

from benchmarks.processes import serving
from benchmarks.report import markdown_table, publish
from benchmarks.visitor import Visitor, outputs
from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.storage.own_files import new_id
from dashboard.storage.status import RunState, Signal
from ebm_engine.data import infer_task
from ebm_engine.model import Recipe
from ebm_engine.training import warm_up

_ANALYSTS, _MODELS = 20, 1000
_PAGES = {
    "summary": None,
    "features": "feature",
    "pairs": "pair",
    "rows": None,
    "performance": None,
}
_ENDLESS = {"early_stopping_rounds": 0, "max_rounds": 10**8, "schedule": "cyclic"}


class _Server:
    def __init__(self, address: str, workspace: Workspace, file: Path, target: str) -> None:
        self.workspace, self.visitor = workspace, lambda: Visitor(requests.Session(), address)
        self._data = workspace.datasets.add(file.name, partial(shutil.copyfile, file))
        table = workspace.datasets.table(self._data)
        recipe = Recipe(target, infer_task(table.frame[target]), tuple(table.frame.columns))
        self._request = self._data, table.folder.name, target, recipe

    def start(self, **parameters: Any) -> str:
        self.visitor().launch(run_id := self.workspace.runs.add(*self._request, parameters))
        return run_id

    def train(self, seed: int) -> str:
        run_id = self.start(random_state=seed)
        while (status := self.workspace.runs.status(run_id)).is_active:
            time.sleep(0.05)
        assert status.model, status.message
        return status.model


def _browse(
    visitor: Visitor, model: str, page: str, rng: random.Random, pause: float
) -> list[float]:
    """Open the page and, if it has terms, two more. Gives the time of each chart request."""
    seconds, callbacks, menu = [], visitor.open(url(page, model=model)), _PAGES[page]
    assert "context" in visitor.props, f"{page} was not drawn"
    for _ in range(3 if menu in visitor.props else 1):
        for callback in callbacks:
            start = time.perf_counter()
            visitor.call(callback)
            if any(output["property"] == "figure" for output in outputs(callback)):
                seconds.append(time.perf_counter() - start)
        time.sleep(pause * rng.uniform(0.5, 1.5))
        if menu in visitor.props:
            callbacks = visitor.change(
                menu, value=rng.choice(visitor.props[menu]["options"])["value"]
            )
    return seconds


def _crowd(server: _Server, model: str, duration: float) -> list[list[str]]:
    runs, jobs = (
        server.workspace.runs,
        [server.start(**_ENDLESS, random_state=seed) for seed in (1, 2)],
    )
    deadline, errors = time.monotonic() + duration, []

    def analyst(seed: int) -> list[float]:
        rng, visitor, seconds = random.Random(seed), server.visitor(), []
        time.sleep(rng.uniform(0, 3))
        while time.monotonic() < deadline:
            try:
                seconds += _browse(visitor, model, rng.choice(list(_PAGES)), rng, pause=3)
            except (OSError, RuntimeError, AssertionError) as error:
                errors.append(error)
        return seconds

    with ThreadPoolExecutor(_ANALYSTS) as threads:
        seconds = np.concatenate(list(threads.map(analyst, range(_ANALYSTS))))
    training = sum(runs.status(job).state == RunState.RUNNING for job in jobs)
    for job in jobs:
        runs.signal(job, Signal.CANCEL)
    median, slow = np.quantile(seconds, [0.5, 0.95])
    return [
        [f"{_ANALYSTS} analysts while {training} models train: errors", str(len(errors))],
        [
            f"Their {len(seconds):,} chart requests: answered within a second",
            f"{np.mean(seconds < 1):.1%}",
        ],
        ["The same: median and 95th percentile", f"{median:.2f} s and {slow:.2f} s"],
    ]


def _cycles(server: _Server, process: psutil.Process, cycles: int) -> list[list[str]]:
    visitor, rng, megabytes = server.visitor(), random.Random(0), []
    for cycle in range(cycles):
        model = server.train(cycle)
        for page in _PAGES:
            _browse(visitor, model, page, rng, pause=0)
        megabytes.append(process.memory_info().rss / 1e6)
    marks = [cycles * quarter // 4 for quarter in range(1, 5)]
    sizes = ", ".join(f"{megabytes[mark - 1]:.0f}" for mark in marks)
    return [
        [f"Server memory after {', '.join(map(str, marks))} train-and-browse cycles", f"{sizes} MB"]
    ]


def _full_workspace(workspace: Workspace) -> list[list[str]]:
    """Time it on a new server, so that nothing is cached."""
    for store in (workspace.models, workspace.runs):
        items = store.items()
        for _ in range(_MODELS - len(items)):
            shutil.copytree(store.folder(items[0].id), store.root / new_id(), copy_function=os.link)
    with serving(workspace.root) as (address, _):
        visitor, lines = Visitor(requests.Session(), address), []
        for page in ("workspace", "summary"):
            start = time.perf_counter()
            visitor.open(page)
            lines.append(
                [
                    f"{_MODELS:,} models: first answer for the {page.title()} page",
                    f"{time.perf_counter() - start:.2f} s",
                ]
            )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("target")
    parser.add_argument("--seconds", type=float, default=60, help="how long the analysts browse")
    parser.add_argument("--cycles", type=int, default=200)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warm_up()
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        crowded, cycled = Workspace(Path(first)), Workspace(Path(second))
        with serving(crowded.root) as (address, _):
            server = _Server(address, crowded, given.file, given.target)
            lines = _crowd(server, server.train(0), given.seconds)
        lines += _full_workspace(crowded)
        print("The timed parts are done.", *lines, sep="\n", file=sys.stderr)
        with serving(cycled.root) as (address, process):
            server = _Server(address, cycled, given.file, given.target)
            lines += _cycles(server, psutil.Process(process.pid), given.cycles)
    publish("load", markdown_table(["Measure", "Result"], lines), write=given.write)


if __name__ == "__main__":
    main()

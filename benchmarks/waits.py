"""The waiting around a fit, beside that of an earlier commit."""

import argparse
import os
import subprocess
import sys
import tarfile
import time
import tomllib
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import manifest
from benchmarks.report import DOCS, markdown_table, publish

_ONE_ROW = """
import sys, timeit, pandas, ebm_engine
ebm = ebm_engine.load_model(sys.argv[1])
X = pandas.read_csv(sys.argv[2], na_values=[" "])
X, y = X[list(ebm.feature_names_in_)], X[sys.argv[3]]
ebm, row = type(ebm)().fit(X, y), X[:1]
print(min(timeit.repeat(lambda: ebm.predict(row), number=100)) / 100)
"""


class Checkout:
    """A Checkout runs one tree's code, with a kernel cache and files of its own."""

    def __init__(self, root: Path, scratch: Path) -> None:
        project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
        module = project["scripts"]["ebm"].partition(":")[0]
        self.root, self.scratch = root, scratch
        self._command = f"import sys, {module} as ebm; sys.exit(ebm.main())"

    def python(self, code: str, *arguments: object) -> str:
        own = {"PYTHONPATH": str(self.root), "EBM_CACHE_DIR": str(self.scratch / "cache")}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        variables = os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.check_output(
            command, cwd=self.root, env=variables, text=True, stderr=subprocess.DEVNULL
        )

    def seconds(self, repeats: int, *arguments: object) -> float:
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            self.python(self._command, *arguments)
            times.append(time.perf_counter() - start)
        return min(times)


def measure(own: Checkout, small: tuple[Path, str], large: tuple[Path, str]) -> dict[str, float]:
    model, big, report = (own.scratch / name for name in ("small.json", "big.json", "big.html"))
    train = "train", small[0], "--target", small[1], "--out", model
    own.seconds(1, "train", "--help")  # so that Python has compiled the source
    waits = {"`ebm --help`": own.seconds(3, "--help")}
    waits["`ebm train`, with an empty kernel cache"] = own.seconds(1, *train)
    waits["`ebm train`"] = own.seconds(3, *train)
    waits["Predicting one row in Python"] = float(own.python(_ONE_ROW, model, *small))
    own.seconds(1, "train", large[0], "--target", large[1], "--out", big)
    export = "export", big, "--format", "html", "--out", report
    return waits | {"Loading the large model and writing its report": own.seconds(1, *export)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs=2, default=["telco", "letter"], metavar="TABLE")
    parser.add_argument("--commit", default="6bd4e4f")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    entries = (manifest.entries(given.folder, [name])[0] for name in given.tables)
    small, large = ((given.folder.resolve() / one["file"], one["target"]) for one in entries)
    archive = subprocess.check_output(["git", "archive", given.commit], cwd=DOCS.parent)
    with TemporaryDirectory() as earlier, TemporaryDirectory() as scratch:
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(earlier, filter="data")
        before = measure(Checkout(Path(earlier), Path(earlier)), small, large)
        now = measure(Checkout(DOCS.parent, Path(scratch)), small, large)
    lines = [[name, f"{took:.3g}", f"{took / before[name]:.2f}"] for name, took in now.items()]
    publish(
        "waits", markdown_table(["Wait", "Seconds", f"÷ {given.commit}"], lines), write=given.write
    )


if __name__ == "__main__":
    main()

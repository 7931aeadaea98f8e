"""Writes the frozen files on how a release found tables. Every row in them is simulated here.

Run it as record.py is run. It made 6bd4e4f-layouts/, which must never be written again.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from dashboard._cli import main
from dashboard._workspace import Workspace


def rows(first):
    return "".join(
        f"{at},{at % 7},{at % 5},{10 * (at % 7) + at % 5}\n" for at in range(first, first + 40)
    )


HEADER = "week,staff,rain,sales\n"
FILES = {
    "stacked.csv": f"Inland,,,\n{HEADER}{rows(1)[: rows(1).index('21,')]},,,\nCoast,,,\n{HEADER}"
    + rows(41),
    "merged.csv": "week,day,day,sales\nweek,all,all,sales\nweek,staff,rain,sales\n" + rows(1),
    "numbered.csv": "0,1,2,3\nweek,1st,2nd,sales\n" + rows(1),
    "spaced.txt": (HEADER + rows(1)).replace(",", "   "),
    "plain.csv": HEADER + rows(1) + "Source: the tills\n",
}
TARGETS = {"merged.csv": "sales", "numbered.csv": "3"}


def record(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as root:
        for name, text in FILES.items():
            Workspace(Path(root)).datasets.add(name, lambda path, text=text: path.write_text(text))
            if name in TARGETS:
                (table := folder / name).write_text(text)
                model, scored = table.with_suffix(".json"), table.with_suffix(".scored")
                flags = ["--outer-bags=2", "--interactions=0", "--max-bins=8", f"--out={model}"]
                assert main(["train", str(table), f"--target={TARGETS[name]}", *flags]) == 0
                assert main(["predict", str(model), str(table), f"--out={scored}"]) == 0
        shutil.make_archive(folder / "workspace", "zip", root)


if __name__ == "__main__":
    record(Path(sys.argv[1]))

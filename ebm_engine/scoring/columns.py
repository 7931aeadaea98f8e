"""The columns that scoring adds to a table."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ebm_engine.scoring.outputs import Outputs
from ebm_engine.scoring.reasons import largest_reasons
from ebm_engine.scoring.statements import statements
from ebm_engine.scoring.styles import ReasonStyle


def added_columns(outputs: Outputs, reasons: int, style: ReasonStyle | None = None) -> pd.DataFrame:
    """Give `prediction`, a probability for each class, and each row's largest contributions."""
    added: dict[str, Any] = outputs.reported()
    added |= {f"probability_{name}": column for name, column in outputs.by_class().items()}
    found = largest_reasons(outputs, reasons, style)
    for rank, said in enumerate(statements(outputs, found, style)):
        added |= {f"reason_{rank + 1}": said, f"reason_{rank + 1}_effect": found.effects[:, rank]}
    return pd.DataFrame(added)


def input_names(names: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """Put a prefix on each of the user's columns that has the name of an added one."""
    found, reserved = list(names), set(reserved)
    for position, name in enumerate(found):
        if name in reserved:
            while name in reserved or name in found:
                name = f"input_{name}"
            found[position] = name
    return found

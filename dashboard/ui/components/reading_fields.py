"""The controls that override how a file is read."""

from collections.abc import Sequence
from typing import Any

from dash import State, dcc, html

from dashboard.ui.components.controls import field, menu
from ebm_engine.data import Form
from ebm_engine.model import SEPARATORS, ReadOptions

_AUTO = "auto"
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp949": "Korean (CP949)",
    "cp932": "Japanese (Shift-JIS)",
    "euc-jp": "Japanese (EUC-JP)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "cp1258": "Vietnamese (1258)",
    "cp874": "Thai (874)",
    "gb18030": "Chinese (GBK, GB18030)",
    "cp950": "Chinese (Big5)",
    "mac-roman": "Mac Roman",
}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Encoding", _ENCODINGS),
    "separator": (
        "Separator",
        {mark: name.title() for name, mark in SEPARATORS.items()} | {" ": "Space"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
}


def fields(options: ReadOptions, form: Form) -> list[Any]:
    menus = []
    is_used = {
        "sheet": len(form.sheets) > 1,
        "encoding": form.has_encoding,
        "separator": form.format == "text",
    }
    for name, (label, choices) in (
        _CHOICES | {"sheet": ("Sheet", {sheet: sheet for sheet in form.sheets})}
    ).items():
        given, found = getattr(options, name), getattr(form, name)
        automatic = (
            "Auto" if given is not None or found is None else f"Auto: {choices.get(found, found)}"
        )
        chosen = menu(
            f"read-{name}",
            {_AUTO: automatic, **choices},
            _AUTO if given is None else given,
            searchable=False,
        )
        menus.append(field(label, chosen, hidden=not is_used.get(name, True)))
    given_lines = "" if options.header_row is None else _span(options.header_row)
    header = dcc.Input(
        given_lines, id="read-header_row", placeholder=f"Auto: {_span(form.header_row)}"
    )
    foot = dcc.Input(
        "" if options.footer_rows is None else str(options.footer_rows),
        id="read-footer_rows",
        placeholder=f"Auto: {form.footer_rows}",
    )
    return [
        *menus,
        field("Header lines (0: none)", header, hidden=not form.has_layout),
        field("Foot rows to skip", foot, hidden=not form.has_layout),
    ]


def raw_lines(lines: Sequence[str]) -> html.Div:
    numbered = "\n".join(f"{number:>2}  {line}" for number, line in enumerate(lines, 1))
    return html.Div(
        [html.H3("The file's first lines"), html.Pre(numbered, id="raw-lines", tabIndex=0)],
        hidden=not lines,
    )


def _span(lines: Sequence[int]) -> str:
    return "-".join(str(line) for line in sorted({*lines[:1], *lines[-1:]})) or "0"


def states() -> dict[str, State]:
    names = (*_CHOICES, "sheet", "header_row", "footer_rows")
    return {name: State(f"read-{name}", "value") for name in names}


def overrides(chosen: dict[str, Any]) -> dict[str, Any]:
    """Make the arguments of `ReadOptions` from the values of `states()`."""
    given: dict[str, Any] = {
        name: None if value in (_AUTO, "") else value for name, value in chosen.items()
    }
    if (foot := (given["footer_rows"] or "").strip()).isdecimal():
        given["footer_rows"] = int(foot)
    return given

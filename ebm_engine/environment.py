"""Reading typed settings from flags and environment variables."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar, get_args

import msgspec

from ebm_engine.errors import ParameterError

Settings = TypeVar("Settings", bound=msgspec.Struct)


def flag_name(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def read_settings(
    kind: type[Settings], prefix: str, flags: Mapping[str, str | None] | None = None
) -> Settings:
    """Take each field from its flag, or else from the variable `prefix` + its name in capitals.

    An empty value leaves the field at its default.
    """
    found = {}
    for field in msgspec.structs.fields(kind):
        source, text = flag_name(field.name), (flags or {}).get(field.name)
        if text is None:
            text = os.environ.get(source := prefix + field.name.upper(), "")
        if not text.strip():
            continue
        plain_type = (get_args(field.type) or [field.type])[0]
        try:
            found[field.name] = msgspec.convert(
                _respelled(text.strip(), plain_type),
                field.type,
                strict=False,
                dec_hook=lambda custom_type, value: custom_type(value),
            )
        except msgspec.ValidationError:
            wanted = "true or false" if plain_type is bool else "a whole number"
            raise ParameterError(f"{source} must be {wanted}, not {text!r}.") from None
    return kind(**found)


def _respelled(text: str, plain_type: Any) -> str:
    """Translate the spellings that msgspec does not know, such as `yes` and `10_000`."""
    if plain_type is bool:
        return {"yes": "true", "no": "false"}.get(text.lower(), text)
    with suppress(ValueError):
        return str(int(text)) if plain_type is int else text
    return text

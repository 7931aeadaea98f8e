"""A drop zone, which assets/upload.js brings to life."""

from typing import Any

from dash import html

from ebm_engine.data import FILE_KINDS, Limits


def drop_zone(prompt: str, route: str, kinds: str = FILE_KINDS) -> list[Any]:
    """The file is posted to `route`."""
    most = Limits.from_environment().bytes
    data: dict[str, Any] = {"data-most-bytes": str(most), "data-route": route}
    words = [html.Strong(prompt), html.Small(f"{kinds}, up to {most / 1024**2:,.0f} MB")]
    return [html.Button(words, id="drop-zone", **data), html.Div(id="upload-status", role="status")]

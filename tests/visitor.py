"""Calling the app's callbacks over HTTP, as a browser would."""

import html
import re

import numpy as np
import pandas as pd


def strings(found):
    if isinstance(found, dict | list):
        for part in found.values() if isinstance(found, dict) else found:
            yield from strings(part)
    elif isinstance(found, str):
        yield found


def components(found):
    if isinstance(found, dict):
        yield from [found["props"]] if "props" in found else []
        found = list(found.values())
    for part in found if isinstance(found, list) else ():
        yield from components(part)


class Visitor:
    def __init__(self, client):
        self.client = client
        self._callbacks = self.client.get("/_dash-dependencies").json

    def answer(self, output, values):
        """Run the callback with this output. `values` go by component; the rest are None."""
        callback = next(
            one for one in self._callbacks if output in one["output"].strip(".").split("...")
        )
        given = {
            side: [one | {"value": values.get(one["id"])} for one in callback[side]]
            for side in ("inputs", "state")
        }
        outputs = [
            dict(zip(("id", "property"), one.split("."), strict=True))
            for one in callback["output"].strip(".").split("...")
        ]
        request = {"output": callback["output"], "outputs": outputs, "changedPropIds": [], **given}
        answer = self.client.post("/_dash-update-component", json=request)
        assert answer.status_code == 200, answer.text
        return answer.json

    def call(self, output, values):
        component, name = output.split(".")
        return self.answer(output, values)["response"][component][name]

    def page(self, address):
        return self.call("page.children", {"route": {"url": address, "at": 0}})

    def _rows_page(self, ids):
        query = "&".join(f"{name}={value}" for name, value in ids.items())
        found = {
            one["id"]: one
            for one in components(self.page(f"rows?{query}"))
            if isinstance(one.get("id"), str)
        }
        return found, {name: one.get("value") for name, one in found.items()} | {"context": ids}

    def rows_grid(self, ids, rows):
        """The first rows of the Rows page's grid, as text."""
        found, values = self._rows_page(ids)
        asked = {"rows-role": "all", "rows-grid": {"startRow": 0, "endRow": rows}}
        cells = self.call("rows-grid.getRowsResponse", values | asked)["rowData"]
        names = {one["field"]: one["headerName"] for one in found["rows-grid"]["columnDefs"]}
        return pd.DataFrame(cells).rename(columns=names)

    def charted_prediction(self, ids, row):
        """The number in the title of a row's chart, or NaN if it says that there is none."""
        values = self._rows_page(ids)[1] | {"row-chosen": {"row": row, "index": row}}
        title = self.call("contributions.figure", values)["layout"]["title"]["text"]
        number, percent = re.search(r": (none|[\d.]+)(%?)", html.unescape(title)).groups()
        return np.nan if number == "none" else float(number) / (100 if percent else 1)

"""A stand-in for the browser, which sends the requests that Dash's renderer would."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

Callback = dict[str, Any]


def _key(component_id: Any) -> str:
    if isinstance(component_id, str):
        return component_id
    return json.dumps(component_id, sort_keys=True, separators=(",", ":"))


def outputs(callback: Callback) -> list[dict[str, str]]:
    parts = [] if callback.get("no_output") else callback["output"].strip(".").split("...")
    return [dict(zip(("id", "property"), part.rsplit(".", 1), strict=True)) for part in parts]


class Visitor:
    """`session` is one of the requests library. `props` has each known component's, by id."""

    def __init__(self, session: Any, address: str) -> None:
        self.session, self._address = session, address
        listed = session.get(f"{address}/_dash-dependencies").json()
        self.callbacks = [one for one in listed if not one["clientside_function"]]
        self.props: dict[str, dict[str, Any]] = {}

    def _learn(self, part: Any) -> None:
        if isinstance(part, dict) and "id" in part.get("props", ()):
            self.props[_key(part["props"]["id"])] = part["props"]
        for inner in part.values() if isinstance(part, dict) else part:
            if isinstance(inner, dict | list):
                self._learn(inner)

    def _valued(self, wanted: Mapping[str, str]) -> Any:
        def entry(component_id: Any) -> dict[str, Any]:
            value = self.props.get(_key(component_id), {}).get(wanted["property"])
            return {"id": component_id, "property": wanted["property"], "value": value}

        if not wanted["id"].startswith("{"):
            return entry(wanted["id"])
        pattern = json.loads(wanted["id"])
        return [
            entry(own)
            for own in (props.get("id") for props in self.props.values())
            if isinstance(own, dict) and own.keys() == pattern.keys()
            if all(pattern[name] in (["ALL"], own[name]) for name in own)
        ]

    def request_for(self, callback: Callback) -> dict[str, Any]:
        """Make the request as if the first of its inputs had changed."""
        inputs, results = (
            list(map(self._valued, part)) for part in (callback["inputs"], outputs(callback))
        )
        first = [
            one for given in inputs for one in (given if isinstance(given, list) else [given])
        ][:1]
        is_single = len(results) == 1 and not callback["output"].startswith("..")
        return {
            "output": callback["output"],
            "outputs": results[0] if is_single else results,
            "inputs": inputs,
            "state": list(map(self._valued, callback["state"])),
            "changedPropIds": [f"{_key(one['id'])}.{one['property']}" for one in first],
        }

    def send(self, request: dict[str, Any]) -> Any:
        return self.session.post(f"{self._address}/_dash-update-component", json=request)

    def call(self, callback: Callback) -> dict[str, Any]:
        """Raise if the server, or the page, reports an error."""
        (answer := self.send(self.request_for(callback))).raise_for_status()
        found: dict[str, Any] = answer.json() if answer.content else {}
        if "toast" in found.get("sideUpdate", ()):
            raise RuntimeError(json.dumps(found["sideUpdate"]["toast"]))
        for name, changes in found.get("response", {}).items():
            self.props.setdefault(name, {}).update(changes)
            self._learn([changes.get("children")])
        return found

    def listening_to(self, name: str) -> Iterator[Callback]:
        return (
            one for one in self.callbacks if any(given["id"] == name for given in one["inputs"])
        )

    def change(self, name: str, **props: Any) -> list[Callback]:
        """Give the callbacks that this sets off."""
        self.props.setdefault(name, {}).update(props)
        return [one for one in self.listening_to(name) if self._is_on_page(one)]

    def _is_on_page(self, callback: Callback) -> bool:
        return all(given["id"] in self.props or "{" in given["id"] for given in callback["inputs"])

    def open(self, url: str) -> list[Callback]:
        """Give the callbacks that the new page starts with."""
        self.props = {}
        self.call(*self.change("route", data={"url": url, "at": 0}))
        return [
            one
            for one in self.callbacks
            if not one["prevent_initial_call"] and self._is_on_page(one)
        ]

    def launch(self, run_id: str) -> None:
        self.call(*self.change("launch", data=run_id))

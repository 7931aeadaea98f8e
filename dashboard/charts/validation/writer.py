"""The validation report: its sections in order, as one HTML file."""

import html
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike

from dashboard.charts.document import Charts, write_page
from dashboard.charts.theme import Figure
from dashboard.charts.validation import closing, description, groups, results, rivals, rows, shapes
from dashboard.charts.validation.blocks import Block, Chart
from dashboard.charts.validation.brief import write_brief
from dashboard.charts.validation.checks import checks_of, conclusion
from dashboard.charts.validation.status import Check
from dashboard.wording import subject_name
from ebm_engine.studies import Validation

Section = Callable[[Validation], Iterable[Block]]

# A section whose function has the name of a check opens with that check.
_SECTIONS: dict[str, Section] = {
    "Purpose and method": description.purpose,
    "Data": rows.data,
    "Settings": description.settings,
    "Edits": description.edits,
    "Discrimination": results.discrimination,
    "Calibration": results.calibration,
    "Stability over time": groups.stability,
    "Fairness": groups.fairness,
    "Challengers": rivals.challengers,
    "Findings and answers": description.findings,
    "Limits": closing.limits,
    "Versions, hashes and reproduction": closing.reproduction,
}
_APPENDICES: dict[str, Section] = {"Every shape": shapes.shapes}


def write_validation(
    validation: Validation,
    path: str | PathLike[str] | None,
    summary: str | PathLike[str] | None = None,
) -> list[Check]:
    """Write the report to `path` and the manager's page to `summary`, and give their checks."""
    checks = checks_of(validation)
    if path is not None:
        _write_report(validation, checks, path)
    if summary is not None:
        write_brief(validation, checks, summary)
    return checks


def _write_report(validation: Validation, checks: list[Check], path: str | PathLike[str]) -> None:
    charts, by_area = Charts([0]), {one.area.lower(): one for one in checks}

    def placed(block: Block) -> object:
        if not isinstance(block, Chart):
            return block
        places = [charts.add(partial(_same, figure)) for figure in block.figures]
        titles = [html.unescape(one["layout"]["title"]["text"]) for one in block.figures]
        return {"sentence": block.sentence, "charts": list(zip(places, titles, strict=True))}

    def written(sections: dict[str, Section]) -> list[dict[str, object]]:
        return [
            {
                "title": title,
                "id": write.__name__,
                "check": by_area.get(write.__name__),
                "blocks": blocks,
            }
            for title, write in sections.items()
            if (blocks := [*map(placed, write(validation))]) or write.__name__ in by_area
        ]

    write_page(
        "validation.html",
        path,
        charts,
        name=validation.name,
        subject=subject_name(validation.model),
        version=validation.model.version,
        sha256=validation.sha256,
        doubt=validation.evidence.doubt,
        checks=checks,
        conclusion=conclusion(checks),
        sections=written(_SECTIONS),
        appendices=written(_APPENDICES),
    )


def _same(figure: Figure, _: int) -> Figure:
    return figure

"""A file that has not been read: why not, its first lines, and the controls to read it."""

from dash import html

from dashboard.storage import Workspace
from dashboard.storage.records import DatasetRecord
from dashboard.storage.results import Unread
from dashboard.storage.status import RunState
from dashboard.ui.components.messages import notice
from dashboard.ui.components.reading_fields import raw_lines
from dashboard.ui.pages.data import reading
from ebm_engine.data import Form


def panel(workspace: Workspace, dataset: DatasetRecord) -> html.Section:
    fault = dataset.fault
    if last := workspace.runs.last_reading(dataset.id):
        if (status := last[1]).is_active:
            about = "You can leave this page. The reading goes on."
            parts = [html.H2(f"{dataset.name} is being read"), html.P(about, className="muted")]
            return html.Section(parts, className="card")
        fault = fault if status.state == RunState.DONE else status.why_unfinished
    unread = dataset.unread or Unread(Form(first_lines=dataset.first_lines or []))
    parts = [html.H2(f"{dataset.name} could not be read", id="unread-name"), notice(fault)]
    if unread.form is None:
        advice = "No setting changes that. Add another file, and delete this one on Workspace."
        return html.Section([*parts, html.P(advice)], className="card")
    advice = "The file is kept. Say below how it is written, and read it again." + (
        " If that line is itself wrong, correct it and add the file again." * unread.is_ragged
    )
    controls = reading.controls(workspace.datasets.options(dataset.id), unread.form)
    return html.Section(
        [*parts, html.P(advice), raw_lines(unread.form.first_lines), *controls], className="card"
    )

"""What a scorecard's cut-offs trade: more approvals for more bad rows among them."""

import numpy as np

from dashboard.charts.theme import LINE, RAISES, Figure, axis, figure, hover
from ebm_engine.export import Applicants

_MOST_CUTOFFS, _LEAST_APPROVED = 200, 0.02


def cutoff_figure(applicants: Applicants, chosen: int) -> Figure:
    shares = np.linspace(0, 1 - _LEAST_APPROVED, _MOST_CUTOFFS)
    cutoffs = np.quantile(applicants.points, shares, method="lower").tolist()
    table = applicants.ranges([*cutoffs, chosen]).dropna(subset=["cutoff", "bad_rate_approved"])
    table = table[["cutoff", "approval_rate", "bad_rate_approved"]]
    traces = [
        {
            "type": "scatter",
            "x": part["approval_rate"].tolist(),
            "y": part["bad_rate_approved"].tolist(),
            **look,
            **hover(
                [
                    f"<b>{cutoff} or more</b><br>{approved:.1%} approved, {bad:.1%} of them bad"
                    for cutoff, approved, bad in part.itertuples(index=False)
                ]
            ),
        }
        for part, look in (
            (table, {"name": "Cut-offs", "mode": "lines", "line": {"color": LINE, "width": 2.5}}),
            (
                table[table["cutoff"] == chosen],
                {"name": "Chosen", "mode": "markers", "marker": {"color": RAISES, "size": 12}},
            ),
        )
    ]
    return figure(
        traces,
        table,
        "Approvals against their bad rate",
        f"The dot is the cut-off of {chosen} points",
        320,
        xaxis=axis("Approval rate", tickformat=".0%", range=[0, 1.02]),
        yaxis=axis("Bad rate if approved", tickformat=".1~%", rangemode="tozero"),
    )

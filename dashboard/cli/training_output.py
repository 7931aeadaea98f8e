"""What a command that trains prints: its progress, the test metrics and the findings."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from tqdm import tqdm

from dashboard.cli.output import print_table, printable
from dashboard.verdict import verdict
from dashboard.wording import FINDING_NAMES, STAGE_NAMES, link_sentence, metric_text, rows_sentence
from ebm_engine import Finding, Progress
from ebm_engine.data import (
    code_text,
)
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.explain import importance_table
from ebm_engine.model import (
    IDENTIFIER,
    LEAK,
    OUTLIER,
    SUSPICIOUS_VALUE,
    Model,
    finding_text,
    predicted_thing,
    without_value,
)
from ebm_engine.text import listing
from ebm_engine.training import STAGES, Observer

_FINDINGS_OF_A_KIND = 5
_WITH_FLAGS = (LEAK, IDENTIFIER, SUSPICIOUS_VALUE, OUTLIER)  # each has its own, so all are shown


@contextmanager
def showing_progress() -> Iterator[Observer]:
    layout = "{desc} {bar} {elapsed}{postfix}"
    with tqdm(total=len(STAGES), bar_format=layout, leave=False, disable=None) as bar:

        def show(progress: Progress, _: object) -> bool:
            loss = progress.validation_loss
            bar.n, bar.desc = STAGES.index(progress.stage), STAGE_NAMES[progress.stage]
            bar.set_postfix_str("" if loss is None else f"validation loss {loss:.5g}")
            return False

        yield show


def print_results(model: Model) -> None:
    measured = model.test_metrics
    assert measured is not None
    subject = model.target_name if model.is_multiclass else predicted_thing(model)
    print(printable(f"Predicting {subject}. {rows_sentence(measured)}"))
    for said in filter(None, (link_sentence(model), *_found_formulas(model))):
        print(printable(said))
    print(printable(" ".join(verdict(model))), end="\n\n")
    lines = [
        (
            METRIC_NAMES[name],
            metric_text(name, value),
            metric_text(name, measured.baseline[name]),
        )
        for name, value in measured.model.items()
    ]
    print_table([("On the test rows", "Model", "No model"), *lines])
    print()
    strongest = importance_table(model).head(10)
    terms = zip(strongest["term"], strongest["importance"], strict=True)
    heading = (f"Top {len(strongest)} of {len(model.terms)} terms", "Importance")
    print_table([heading, *((term, metric_text("importance", value)) for term, value in terms)])


def _found_formulas(model: Model) -> list[str]:
    return [
        f"Added the formula {one.text}, which lowered the validation loss by {one.gain:.1%}."
        for one in (model.trials.formulas if model.trials else ())
        if one.name in model.schema.formulas
    ]


def print_findings(model: Model, decimal: str, with_remedies: bool = True) -> None:
    """The remedies are flags of `ebm train`."""
    findings = model.findings or ()
    print("\nFindings" if findings else "\nNo findings.")
    for kind, found in groupby(findings, lambda finding: finding.kind):
        name, alike = FINDING_NAMES[kind], list(found)
        shown = len(alike) if kind in _WITH_FLAGS else _FINDINGS_OF_A_KIND
        for finding in alike[:shown]:
            remedy = _remedy(model, finding, decimal) if with_remedies else ""
            print(f"- {name}: {printable(finding_text(model, finding))}{remedy}")
        if rest := [finding.feature for finding in alike[shown:]]:
            print(f"- {name}: {len(rest):,} more, in {printable(listing(rest))}.")


def _remedy(model: Model, finding: Finding, decimal: str) -> str:
    """The flags that do what the dashboard's button does, ready to paste."""
    if finding.kind not in _WITH_FLAGS:
        return ""
    formulas = model.schema.formulas
    users = [name for name, formula in formulas.items() if finding.feature in formula.names]
    flags = [part for name in (finding.feature, *users) for part in ("--drop", name)]
    if finding.kind == SUSPICIOUS_VALUE:
        assert isinstance(finding.value, float)
        flags = ["--missing", finding.feature, code_text(finding.value, decimal)]
        if formula := formulas.get(finding.feature):
            flags = ["--formula", finding.feature, without_value(formula.text, finding.value)]
    elif finding.kind == OUTLIER:
        flags = [part for condition in finding.leave_out for part in ("--leave-out", condition)]
    return f" Remedy: {printable(shlex.join(flags))}" if flags else ""

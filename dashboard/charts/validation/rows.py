"""The section on the data: its sets of rows, what was left out, and its columns."""

from collections.abc import Iterator

from dashboard import wording
from dashboard.charts.document import described_column
from dashboard.charts.expectation_words import mean_of, mean_text
from dashboard.charts.validation.blocks import Block, Cell, Grid, Items, Text, capital, figure_cell
from ebm_engine.evaluation import expectation_table
from ebm_engine.model import (
    Model,
    percent,
)
from ebm_engine.studies import Evidence, Origin, Validation, judged_classes
from ebm_engine.text import all_of, count, number_text

_MOST_CLASS_COLUMNS = 6


def data(validation: Validation) -> Iterator[Block]:
    evidence, model = validation.evidence, validation.model
    if evidence.samples:
        yield from _sets(evidence)
        yield Text("Rows that were left out, and how the data were read", "heading")
        for name, origin in origins(evidence).items():
            yield from _left_out(name, origin)
    elif model.test_metrics:
        yield Text(f"As the model records it: {wording.rows_sentence(model.test_metrics)}")
    yield Text("Columns in the model", "heading")
    columns = [described_column(model, position) for position in model.used_features]
    yield Grid(
        "columns",
        ["Feature", "Type", "Values in training", "Missing"],
        [
            [
                Cell(one["title"] or one["name"], one["name"] * bool(one["title"])),
                one["kind"],
                one["seen"],
                figure_cell(percent(one["missing"])),
            ]
            for one in columns
        ],
    )
    yield Text("Columns that are not features", "heading")
    if unused := _unused(model, evidence.training.origin if evidence.training else None):
        yield Grid(
            "unused", ["Why", "Columns"], [[why, ", ".join(names)] for why, names in unused.items()]
        )
    if not evidence.training:
        yield Text("Without the table, the columns that were not chosen are unknown.", "muted")
    elif not unused:
        yield Text("Every column is a feature.")


def origins(evidence: Evidence) -> dict[str, Origin]:
    """Name each table that the rows came from."""
    if not evidence.is_test_given:
        return {"The table": evidence.training.origin} if evidence.training else {}
    sets = {"The training table": evidence.training, "The test table": evidence.test}
    return {name: one.origin for name, one in sets.items() if one}


def named_sets(evidence: Evidence) -> list[str]:
    return ["Training"] * bool(evidence.training) + ["Test"] * bool(evidence.test)


def _sets(evidence: Evidence) -> Iterator[Block]:
    model, lines = evidence.model, []
    classes = judged_classes(model)[:_MOST_CLASS_COLUMNS]
    for name, sample in zip(named_sets(evidence), evidence.samples, strict=True):
        wholes = [
            expectation_table(sample.experience(k), []).to_dict("records")[0] for k in classes
        ]
        figures = [
            f"{len(sample.rows):,}",
            *[number_text(wholes[0]["exposure"], 6)] * model.is_rate,
        ]
        figures += [mean_text(model, whole) for whole in wholes]
        lines.append([name, *map(figure_cell, figures)])
    means = [capital(mean_of(model, klass)) for klass in classes]
    yield Grid("sets", ["Set", "Rows", *["Exposure"] * model.is_rate, *means], lines)
    yield Text(_split_sentence(evidence) + wording.weights_remark(model))


def _split_sentence(evidence: Evidence) -> str:
    model, recipe = evidence.model, evidence.model.recipe
    if not evidence.test:
        return "There are no test rows."
    if evidence.is_test_given or not recipe:
        said = "The test rows were given apart from the training rows."
        if evidence.training:
            said += (
                f" {evidence.repeated_rows:,} of them have the features and target of a training "
                "row."
            )
        return said
    if recipe.time:
        return f"The test rows are the latest by {model.title(recipe.time)}."
    if recipe.group:
        return (
            f"The test rows are whole groups drawn at random: no {model.title(recipe.group)} is "
            "in both sets."
        )
    return "The test rows are a fifth of the rows, drawn at random" + (
        "." if model.classes is None else " within each class."
    )


def _left_out(name: str, origin: Origin) -> Iterator[Block]:
    faults = [f"{count(rows, 'row')} {fault}" for fault, rows in origin.left_out.items()]
    said = name + f", {origin.name}," * bool(origin.name)
    said += f" has {count(origin.rows, 'row')} and {count(len(origin.columns), 'column')}"
    said += ", after the steps below. " if origin.notes else ". "
    yield Text(
        said
        + (f"Left out of those: {all_of(faults)}." if faults else "All those rows could be used.")
    )
    if origin.notes:
        yield Items(origin.notes)


def _unused(model: Model, origin: Origin | None) -> dict[str, list[str]]:
    """Sort the columns that have no term by the reason."""
    recipe, schema = model.recipe, model.schema
    used = {model.features[at].name for at in model.used_features}
    offered = [feature.name for feature in model.features]
    roles = dict.fromkeys(
        (one.name for one in model.needed_columns), "Only other features are computed from it"
    ) | {
        recipe.time if recipe else None: "It splits the rows by time",
        recipe.group if recipe else None: "It keeps groups of rows together",
        schema.weight.name if schema.weight else None: "The weight",
        schema.exposure.name if schema.exposure else None: "The exposure",
        schema.target.event.name if schema.target.event else None: "The event",
        model.target_name: "The target",
    }
    found: dict[str, list[str]] = {}
    for name in dict.fromkeys([*(origin.columns if origin else filter(None, roles)), *offered]):
        why = "Offered to training, but it has no term" if name in offered else "Not chosen"
        if name not in offered and origin and name in origin.reasons:
            why += f": {origin.reasons[name]}"
        if name not in used:
            found.setdefault(roles.get(name, why), []).append(name)
    return found

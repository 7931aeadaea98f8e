"""The sections that describe a model: its purpose, data, settings, edits and findings."""

from collections.abc import Iterator

from dashboard import wording
from dashboard.charts.document import arithmetic, described_column
from dashboard.charts.expectation_words import mean_of, mean_text
from dashboard.charts.main_points import main_points
from dashboard.charts.validation.blocks import Block, Cell, Grid, Items, Text, figure_cell
from dashboard.charts.validation.checks import finding_state, is_open
from ebm_engine.evaluation import expectation_table
from ebm_engine.model import (
    Model,
    band_axis,
    band_labels,
    class_titles,
    finding_text,
    percent,
)
from ebm_engine.studies import Evidence, Origin, Validation, judged_classes
from ebm_engine.text import all_of, count, number_text

_SHOWN_APART = ("formulas",)
_MOST_CLASS_COLUMNS = 6


def purpose(validation: Validation) -> Iterator[Block]:
    model, classes = validation.model, class_titles(validation.model)
    yield (
        Text(validation.purpose, "typed")
        if validation.purpose
        else Text("No purpose was stated, so its fitness for one cannot be judged.", "notice")
    )
    pairs = sum(term.is_pair for term in model.terms)
    baseline = ", ".join(number_text(value) for value in model.intercept.tolist())
    said = (
        f"The model is an Explainable Boosting Machine that predicts {wording.subject_name(model)}. "
        f"It is a sum of lookup tables, for {count(len(model.terms) - pairs, 'feature')} and "
        f"{count(pairs, 'pair')}, all shown in the appendix. A row's score is the baseline, "
        f"{baseline}, plus one value from each. {arithmetic(model)}"
    )
    if model.is_binary:
        said += f" It predicts {classes[1]} when that probability is above {number_text(model.cutoff)}, and otherwise {classes[0]}."
    elif model.is_multiclass:
        said += f" The classes are {all_of(classes)}, and the likeliest is predicted."
    yield Text(said)
    if points := main_points(model):
        yield Text("What matters most", "heading")
        yield Items([point.title + point.sentence for point in points])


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
    if unused := _unused(model, evidence.training and evidence.training.origin):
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


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _split_sentence(evidence: Evidence) -> str:
    model, recipe = evidence.model, evidence.model.recipe
    if not evidence.test:
        return "There are no test rows."
    if evidence.is_test_given or not recipe:
        said = "The test rows were given apart from the training rows."
        if evidence.training:
            said += f" {evidence.repeated_rows:,} of them have the features and target of a training row."
        return said
    if recipe.time:
        return f"The test rows are the latest by {model.title(recipe.time)}."
    if recipe.group:
        return f"The test rows are whole groups drawn at random: no {model.title(recipe.group)} is in both sets."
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


def settings(validation: Validation) -> Iterator[Block]:
    model = validation.model
    texts = {
        name: wording.value_text(value, 1000)
        for name, value in wording.model_settings(model).items()
        if name not in _SHOWN_APART
    }
    yield Grid(
        "parameters",
        ["Setting", "Value"],
        [[name, text] for name, text in texts.items() if text != "none"],
    )
    if unset := [name for name, text in texts.items() if text == "none" and name in model.settings]:
        yield Text(f"Not set, or left to training: {', '.join(unset)}.", "muted")
    if formulas := wording.formulas_of(model):
        yield Text("Formulas", "heading")
        yield Grid(
            "formulas",
            ["Feature", "Formula"],
            [[name, Cell(text, style="code")] for name, text in formulas.items()],
        )
    if bands := list(_bands(model)):
        yield Text("Bands", "heading")
        yield Grid("bands", ["Feature", "Bands"], bands)
    if model.kept_terms:
        yield Text("Kept terms", "heading")
        yield Text(
            "These were taken unchanged from an earlier model, and not learned from this data."
        )
        yield Items([" & ".join(map(model.title, names)) for names in model.kept_terms])


def _bands(model: Model) -> Iterator[list[str]]:
    for position, feature in enumerate(model.features):
        if feature.bands is not None and (term := model.main_term(position)):
            missing, *labels = band_labels(model, feature, band_axis(feature, term))
            yield [model.title(feature.name), "; ".join(labels + [missing] * bool(term.counts[0]))]


def edits(validation: Validation) -> Iterator[Block]:
    if revisions := validation.model.revisions:
        lines = [
            [
                figure_cell(str(version), wording.moment_text(one.when)),
                Cell("\n".join(one.changes), style="typed"),
                Cell(
                    one.note.strip() or "No reason given",
                    style="typed",
                    is_marked=not one.note.strip(),
                ),
            ]
            for version, one in enumerate(revisions, 2)
        ]
        yield Grid("revisions", ["Version", "What changed", "Why"], lines)


def findings(validation: Validation) -> Iterator[Block]:
    model = validation.model
    lines = [
        [
            figure_cell(str(number)),
            f"{wording.FINDING_NAMES[one.finding.kind]}. {finding_text(model, one.finding)}",
            Cell(finding_state(model, one), is_marked=is_open(model, one)),
            Cell(one.answer, style="typed"),
        ]
        for number, one in enumerate(validation.findings, 1)
    ]
    if lines:
        yield Grid("answers", ["No.", "Finding", "State", "The analyst's answer"], lines)
    if validation.evidence.findings is not None:
        yield Text(
            "The search is for filled-in values, outliers, leaks, identifiers, twin columns, effects "
            "that cancel and thin data. A lack of findings proves nothing: only someone who knows "
            "the data can say whether each column is known before the outcome.",
            "muted",
        )

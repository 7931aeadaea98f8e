"""The schema: what a model knows of the user's columns, so that every path reads them alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

from ebm_engine.arrays import Labels
from ebm_engine.errors import ParameterError
from ebm_engine.model.features import Feature
from ebm_engine.model.formulas.building import Offer
from ebm_engine.model.formulas.compiling import compile_formula
from ebm_engine.model.formulas.steps import Formula
from ebm_engine.model.read_options import ColumnRule, Notation, TrainingFile
from ebm_engine.model.recipe import Recipe
from ebm_engine.text import CLOCK_KINDS, level_name

WITHOUT_INIT_SCORE = "The model was fitted with an init_score, and each score here lacks that part."


class ColumnKind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    DURATION = "duration"
    CATEGORY = "category"


_KIND_OF_FEATURE = {
    "continuous": ColumnKind.NUMBER,
    "date": ColumnKind.DATE,
    "time": ColumnKind.TIME,
    "duration": ColumnKind.DURATION,
}


def kind_of_column(feature_kind: str) -> ColumnKind:
    return _KIND_OF_FEATURE.get(feature_kind, ColumnKind.CATEGORY)


@dataclass(frozen=True)
class Column:
    """A Column describes one column of the user's table.

    `missing` has its missing codes as they were typed, `unit` is the sign that the reader strips
    from its numbers, and `order` lists an ordered category's levels.
    """

    name: str
    kind: ColumnKind
    missing: tuple[str, ...] = ()
    unit: str | None = None
    order: tuple[str, ...] = ()

    @property
    def feature_type(self) -> str | list[str]:
        """Return the `feature_types` entry that keeps this kind in any subset of the rows."""
        if self.kind == ColumnKind.CATEGORY:
            return list(self.order) or "nominal"
        return "continuous" if self.kind == ColumnKind.NUMBER else self.kind.value


@dataclass(frozen=True)
class DerivedColumn:
    """A DerivedColumn is a feature that the table lacks: a `part` of the dates in `source`.

    Or it is a `formula`, with a `typical` value of each column that it reads, for examples.
    """

    name: str
    source: str = ""
    part: str = ""
    formula: str = ""
    typical: tuple[float | str | None, ...] = ()


@dataclass(frozen=True)
class Threshold:
    """Numbers that pass `test`, such as ">=", against `value` belong to the second class."""

    test: str
    value: float


@dataclass(frozen=True)
class Target:
    """A Target says how the target's cells become numbers or classes.

    An unnamed target has no `column`. `class_of_level` maps each level to a position among the
    classes. A number that is not listed goes by the `threshold`. Any other value is unknown, except
    in an early model file that did not list the levels of its first class, which is then the
    `class_of_others`. A time to an event has an `event` column too, with up to two levels.
    """

    column: Column | None = None
    class_of_level: Mapping[str, int] = field(default_factory=dict)
    threshold: Threshold | None = None
    class_of_others: int | None = None
    event: Column | None = None
    event_level: str | None = None
    censored_level: str | None = None

    @classmethod
    def of(cls, name: str | None, classes: Labels | None) -> Self:
        """Describe a target whose values are themselves the numbers or the classes."""
        is_number = classes is None or classes.dtype.kind in "iuf"
        kind = ColumnKind.NUMBER if is_number else ColumnKind.CATEGORY
        levels = () if classes is None else map(level_name, classes)
        return cls(
            None if name is None else Column(name, kind),
            {level: position for position, level in enumerate(levels)},
        )

    @property
    def name(self) -> str | None:
        return None if self.column is None else self.column.name

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(filter(None, (self.column, self.event)))

    @property
    def is_by_threshold(self) -> bool:
        return self.threshold is not None and not self.class_of_level


@dataclass(frozen=True)
class Caption:
    """A Caption says how readers see a column: its display name, unit, and a label for each code.

    It changes no prediction, and files keep the column's own name and codes.
    """

    name: str = ""
    unit: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Schema:
    """A Schema is what a model knows of the user's columns.

    `columns` and `derived` give the features, and whatever else the formulas use. `by_name` is
    false if columns go by position. A model that was fitted with an `init_score` needs one to
    predict. `training_file` is None for a model that was fitted on arrays or frames in Python,
    whose levels must match exactly. `captions` go by column name, and `groups` name features that
    are explained as one.
    """

    columns: tuple[Column, ...] = ()
    derived: tuple[DerivedColumn, ...] = ()
    target: Target = field(default_factory=Target)
    weight: Column | None = None
    exposure: Column | None = None
    needs_init_score: bool = False
    by_name: bool = True
    training_file: TrainingFile | None = None
    captions: Mapping[str, Caption] = field(default_factory=dict)
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def caption(self, name: str) -> Caption:
        return self.captions.get(name) or Caption()

    def unit(self, name: str) -> str:
        """Return the unit that the user gave a column, or else the sign that its cells had."""
        column = self.target.column if name == self.target.name else self.column_by_name.get(name)
        return self.caption(name).unit or (column and column.unit) or ""

    @cached_property
    def column_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def derived_by_name(self) -> dict[str, DerivedColumn]:
        return {column.name: column for column in self.derived}

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        texts = {one.name: one.formula for one in self.derived if one.formula}
        offers = offers_of(self.columns, self.derived) if texts else {}
        return {name: compile_formula(name, text, offers) for name, text in texts.items()}

    @cached_property
    def combinations(self) -> dict[str, tuple[str, ...]]:
        """Give the two columns of each formula that combines categories."""
        return {name: one.columns for name, one in self.formulas.items() if one.combines}

    def sources_of(self, feature: str) -> tuple[Column, ...]:
        """List the user's columns that a feature needs."""
        if formula := self.formulas.get(feature):
            return tuple(self.column_by_name[name] for name in formula.columns)
        return (self.source_of(feature),)

    def source_of(self, feature: str) -> Column:
        """Return the column that a feature is, or is a part of. A formula stands for itself."""
        if formula := self.formulas.get(feature):
            return Column(feature, ColumnKind.CATEGORY if formula.combines else ColumnKind.NUMBER)
        derived = self.derived_by_name.get(feature)
        return self.column_by_name[derived.source if derived else feature]

    def notation(self, column: Column) -> Notation:
        """Say how the training file wrote a column's values."""
        return self.training_file.notation(column.name) if self.training_file else Notation()

    def with_features(self, features: Iterable[Feature]) -> Self:
        """Give each column the kind that training gave its feature."""
        columns = dict(self.column_by_name)
        in_formulas = {name for one in self.formulas.values() for name in one.columns}
        for feature in features:
            kind = kind_of_column(feature.kind)
            if feature.name in self.combinations:
                if feature.kind == "ordinal":
                    raise ParameterError(f"The combinations in {feature.name!r} have no order.")
            elif feature.name in self.formulas and kind != ColumnKind.NUMBER:
                raise ParameterError(f"The formula {feature.name!r} is a number, not a {kind}.")
            if feature.name not in self.derived_by_name:
                known = columns.get(feature.name) or Column(feature.name, kind)
                if feature.name in in_formulas and kind != known.kind:
                    if not (feature.has_levels or len(feature.cuts)):  # it was ignored
                        continue
                    raise ParameterError(
                        f"feature_types makes {feature.name!r} a {kind}, but a formula takes it as "
                        f"a {known.kind}. Give its type where the table is read instead."
                    )
                order = (known.order or feature.levels) if feature.kind == "ordinal" else ()
                columns[feature.name] = replace(known, kind=kind, order=order)
        return replace(self, columns=tuple(columns.values()))


def part_name(column: str, part: str) -> str:
    return f"{column} ({part})"


def date_parts(file: TrainingFile | None) -> dict[str, DerivedColumn]:
    """List the parts of dates that reading added to the table."""
    return {
        part_name(name, part): DerivedColumn(part_name(name, part), name, part)
        for name, rule in (file.options.columns if file else {}).items()
        if rule.type == "date"
        for part in rule.parts
    }


def offers_of(columns: Iterable[Column], derived: Iterable[DerivedColumn]) -> dict[str, Offer]:
    """List the names that a formula may use."""
    offers = {one.name: Offer(one.name, one.kind, one.missing) for one in columns}
    for one in derived:
        if one.part and one.source in offers:
            kind = ColumnKind.CATEGORY if one.part == "weekday" else ColumnKind.NUMBER
            offers[one.name] = Offer(one.source, kind, part=one.part)
    return offers


def as_read(column: Column, file: TrainingFile) -> Column:
    """Give a column the missing codes and the unit that it was read with."""
    rule = file.options.columns.get(column.name, ColumnRule())
    return replace(column, missing=rule.missing, unit=file.units.get(column.name))


def table_schema(
    recipe: Recipe, file: TrainingFile, target: Target, typed: Callable[[str], Column]
) -> Schema:
    """Combine what the user chose with how the file was read. `typed` gives a column's kind."""

    def unless_clock(column: Column) -> Column:
        own = typed(column.name)
        return as_read(own if own.kind in CLOCK_KINDS else column, file)

    def number(name: str | None) -> Column | None:
        return unless_clock(Column(name, ColumnKind.NUMBER)) if name else None

    parts = date_parts(file)
    columns = [
        Column(parts[name].source, ColumnKind.DATE) if name in parts else typed(name)
        for name in recipe.features
    ]
    return Schema(
        tuple(dict.fromkeys(as_read(column, file) for column in columns)),
        tuple(part for name, part in parts.items() if name in recipe.features),
        replace(target, column=target.column and unless_clock(target.column)),
        number(recipe.weight),
        number(recipe.exposure),
        training_file=file,
    )

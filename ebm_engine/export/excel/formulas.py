"""The formulas that score one row, wherever a sheet chooses to put them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from ebm_engine.export.example import Example
from ebm_engine.export.excel.arithmetic import constant_text, operation_text, within_range
from ebm_engine.export.excel.tables import IntervalRanges, Search, TermRanges, rule_of_step
from ebm_engine.export.inputs import CATEGORY, DATE, Input, InputColumn, Operand
from ebm_engine.export.levels import SPACES, Levels
from ebm_engine.export.scorecard import LARGEST_EXPONENT, Scorecard
from ebm_engine.model import MISSING, Constant, Operation, Spread
from ebm_engine.text import CLOCK_KINDS, DAY

EPOCH_SERIAL = 25_569  # 1 January 1970 among a spreadsheet's dates
_INFINITY = "1E+307"
_PARTS = {
    "year": f"YEAR(INT({{}}/{DAY})+{EPOCH_SERIAL})",
    "month": f"MONTH(INT({{}}/{DAY})+{EPOCH_SERIAL})",
    "weekday": f"WEEKDAY(INT({{}}/{DAY})+{EPOCH_SERIAL},3)",
    "hour": "MOD(INT({}/3600),24)",
}


class CellKey(NamedTuple):
    """A CellKey names one cell of the calculation.

    `of` is a position among the columns, inputs or terms. For a formula's step, `klass` is its own.
    """

    kind: str
    of: int = 0
    klass: int = 0


Places = Mapping[CellKey, tuple[int, int]]


@dataclass(frozen=True)
class Constants:
    """Constants hold the references to all that does not depend on the row."""

    searches: list[dict[str, Search]]
    terms: list[TermRanges]
    intercepts: list[str]
    classes: str
    cutoff: str
    interval: IntervalRanges | None = None


def working_keys(card: Scorecard) -> dict[CellKey, str]:
    """List the cells between the inputs and the terms, each with a label."""
    keys = {}
    loose = {item.column for item in card.readings if item.levels and item.levels.is_loose}
    for position, column in enumerate(card.columns):
        kinds = ["text", "plain spaces"] if column.kind == CATEGORY else ["number"]
        for kind in [*kinds, "trimmed"] if column in loose else kinds:
            keys[CellKey(kind, position)] = f"{kind.capitalize()}: {column.name}"
    for position, item in enumerate(card.inputs):
        steps = item.formula.steps if item.formula else ()
        for at, step in enumerate(steps):
            if not isinstance(step, Constant):
                label = "Formula" if at == len(steps) - 1 else f"Step {at + 1}"
                keys[CellKey("step", position, at)] = f"{label}: {item.feature.name}"
    return keys | {
        CellKey("bin", i): f"Bin: {item.feature.name}" for i, item in enumerate(card.inputs)
    }


@dataclass(frozen=True)
class Formulas:
    """Formulas compute one row's prediction in the cells at `places`.

    `places` must keep the scores side by side, and each class's terms in one line.
    """

    card: Scorecard
    constants: Constants
    example: Example
    places: Places

    def __iter__(self) -> Iterator[tuple[CellKey, str, Any]]:
        """Yield each cell, its formula, and its result for the worked row."""
        for position, column in enumerate(self.card.columns):
            shown = "" if (value := self.example.values[column]) is None else value
            if column.kind == CATEGORY:
                yield from self._texts(position, shown)
            else:
                yield CellKey("number", position), self._number(position), shown
        for position, item in enumerate(self.card.inputs):
            yield from self._steps(position, item)
            yield CellKey("bin", position), self._bin(position, item), self.example.bins[position]
        for klass, score in enumerate(self.example.scores.tolist()):
            for term, shown in enumerate(self.example.contributions[:, klass].tolist()):
                yield CellKey("term", term, klass), self._term(term, klass), shown
            yield CellKey("score", 0, klass), self._score(klass), score
        for klass, probability in enumerate(self.example.probabilities):
            yield CellKey("probability", 0, klass), self._probability(klass), probability
        yield CellKey("prediction"), self._prediction(), self.example.prediction
        if self.card.model.is_survival:
            ratio = f"EXP(MIN({self._at('score')},{LARGEST_EXPONENT}))"
            hazard = f"MIN({ratio}*{self.card.hazard:.17G},{LARGEST_EXPONENT})"
            yield CellKey("more"), f"EXP(-{hazard})", self.example.more[0]
        elif self.card.model.spread and self.constants.interval:
            yield from self._interval(self.card.model.spread, self.constants.interval)

    def _interval(
        self, spread: Spread, ranges: IntervalRanges
    ) -> Iterator[tuple[CellKey, str, Any]]:
        prediction, widths = self._at("prediction"), self.card.widths
        score = f"LN({prediction})" if self.card.exposure else self._at("score")
        for at, (lookup, table) in enumerate(zip(widths, ranges.widths, strict=True)):
            entry = f"INDEX({table.scores[0]},{self._at('bin', lookup.inputs[0])}+1)"
            yield CellKey("width", at), entry, float(self.example.widths[at])
        logs = f"SUM({self._at('width')}:{self._at('width', len(widths) - 1)})" if widths else "0"
        for at, (reaches, shown) in enumerate(zip(ranges.reaches, self.example.more, strict=True)):
            reach = f"INDEX({reaches},MATCH({score},{ranges.starts},1))"
            end = f"{prediction}+{reach}*EXP({logs}+{spread.power:g}*{score})"
            end = f"MAX({end},0)" if spread.is_never_negative else end
            if self.card.exposure:
                end = f"IF(N({prediction})>0,{end},{prediction})"
            yield CellKey("more", at), end, shown

    def _at(self, kind: str, of: int = 0, klass: int = 0) -> str:
        return str(xl_rowcol_to_cell(*self.places[CellKey(kind, of, klass)]))

    def _of(self, kind: str, column: InputColumn) -> str:
        return self._at(kind, self.card.columns.index(column))

    def _number(self, position: int) -> str:
        """Return the formula for a column's number, which gives empty text if it is missing."""
        column, given = self.card.columns[position], self._at("input", position)
        if column.kind == DATE:
            number = f"ROUND(({given}-{EPOCH_SERIAL})*{DAY},3)"
        elif column.kind in CLOCK_KINDS:
            number = f"ROUND({given}*{DAY},6)"
        else:
            number = f'IF({given}="inf",{_INFINITY},IF({given}="-inf",-{_INFINITY},{given}*1))'
        if column.missing:
            codes = ",".join(
                repr(code).upper().replace("INF", _INFINITY) for code in column.missing
            )
            number = f'IF(OR({number}={{{codes}}}),"",{number})'
        return f'IF(TRIM({given})="","",{number})'

    def _texts(self, position: int, shown: str) -> Iterator[tuple[CellKey, str, str]]:
        given, text, spaced = (self._at(k, position) for k in ("input", "text", "plain spaces"))
        words = f'IF(ISLOGICAL({given}),IF({given},"True","False"),{given}&"")'
        yield CellKey("text", position), words, shown
        replaced, plain = text, shown
        for space in SPACES.replace(" ", ""):
            replaced = f'SUBSTITUTE({replaced},_xlfn.UNICHAR({ord(space)})," ")'
            plain = plain.replace(space, " ")
        yield CellKey("plain spaces", position), replaced, plain
        if CellKey("trimmed", position) in self.places:
            # TRIM would also shorten the gaps between words, so find the two ends instead.
            first, ending = f"FIND(LEFT(TRIM({spaced})),{spaced})", f"RIGHT(TRIM({spaced}))"
            times = f'LEN({spaced})-LEN(SUBSTITUTE({spaced},{ending},""))'
            last = f"FIND(CHAR(9),SUBSTITUTE({spaced},{ending},CHAR(9),{times}))"
            trimmed = f'IF(TRIM({spaced})="","",MID(LEFT({text},{last}),{first},LEN({text})))'
            yield CellKey("trimmed", position), trimmed, shown.strip(SPACES)

    def _steps(self, position: int, item: Input) -> Iterator[tuple[CellKey, str, Any]]:
        """Yield a cell for each step of a formula, but for its constants."""
        values: list[str] = []
        for at, step in enumerate(item.formula.steps if item.formula else ()):
            if isinstance(step, Constant):
                values.append(constant_text(step.value))
                continue
            if isinstance(step, Operation):
                text = operation_text(step.operator, [values[one] for one in step.operands])
            else:
                text = self._operand(position, at, item.operands[at])
            values.append(self._at("step", position, at))
            shown = self.example.steps[position][at]
            yield CellKey("step", position, at), text, "" if shown is None else shown

    def _operand(self, position: int, step: int, operand: Operand) -> str:
        if levels := operand.levels:
            start, searches = rule_of_step(step), self.constants.searches[position].items()
            own = {
                rule.removeprefix(start): one for rule, one in searches if rule.startswith(start)
            }
            found = self._level_bin(operand.column, levels, own)
            if operand.by_position:
                return found
            return f'IFERROR(IF({levels.unseen}/({found})=1,0,1),"")'  # bin 0 divides by zero
        number = self._of("number", operand.column)
        value = _PARTS[operand.part].format(number) if operand.part else within_range(number)
        return f'IF({number}="","",{value})'

    def _bin(self, position: int, item: Input) -> str:
        searches = self.constants.searches[position]
        if item.levels:
            return self._level_bin(item.column, item.levels, searches)
        if item.formula:
            number, found = self._at("step", position, len(item.formula.steps) - 1), "1"
        else:
            number, found = self._of("number", item.column), "1"
        if search := searches.get("from"):
            # Spreadsheets call two numbers equal if 15 digits agree. Taking most of the cut away
            # from both sides is exact, and leaves the digits in which they differ.
            value = _PARTS[item.part].format(number) if item.part else number
            most = f"{search.keys}*0.999999"
            found += f"+SUMPRODUCT(--({value}-{most}>={search.keys}-{most}))"
        return f'IF({number}="",{MISSING},{found})'

    def _level_bin(self, column: InputColumn, levels: Levels, searches: dict[str, Search]) -> str:
        """Return the formula for a level's bin.

        It avoids MATCH, which would ignore letter case and take * and ? for wildcards.
        """
        given, text = self._of("input", column), self._of("text", column)
        spelled = "NA()"
        if levels.is_loose:
            text = self._of("trimmed", column)
            # NUMBERVALUE skips commas, and would make 1,0 ten.
            spelled = f'_xlfn.NUMBERVALUE(SUBSTITUTE({text},",","?"),".",",")'
        tests = {
            "number": f"({{}}=IF(ISNUMBER({given}),{given},{spelled}))",
            "lower case": f"EXACT({{}},LOWER({text}))",
            "other type": f"EXACT({{}},{text})",
            "text": f"EXACT({{}},{text})",
        }
        found = str(levels.unseen)
        for rule, test in tests.items():
            if search := searches.get(rule):
                found = f"IFERROR(LOOKUP(2,1/{test.format(search.keys)},{search.bins}),{found})"
        return f'IF(TRIM({self._of("plain spaces", column)})="",{MISSING},{found})'

    def _term(self, term: int, klass: int) -> str:
        ranges = self.constants.terms[term]
        places = [f"{self._at('bin', at)}+1" for at in self.card.lookups[term].inputs]
        if ranges.axes:
            places = [f"INDEX({axis},{at})" for axis, at in zip(ranges.axes, places, strict=True)]
        return f"INDEX({ranges.scores[klass]},{','.join(places)})"

    def _score(self, klass: int) -> str:
        intercept, last = self.constants.intercepts[klass], len(self.card.lookups) - 1
        if last < 0:
            return intercept
        return f"{intercept}+SUM({self._at('term', 0, klass)}:{self._at('term', last, klass)})"

    @property
    def _scores(self) -> str:
        return f"{self._at('score')}:{self._at('score', 0, len(self.example.scores) - 1)}"

    def _probability(self, klass: int) -> str:
        if not self.card.model.is_multiclass:
            return f"1/(1+EXP(MIN({'-' * klass}{self._at('score')},{LARGEST_EXPONENT})))"
        top = f"MAX({self._scores})"
        return f"EXP({self._at('score', 0, klass)}-{top})/SUMPRODUCT(EXP({self._scores}-{top}))"

    def _prediction(self) -> str:
        score, constants = self._at("score"), self.constants
        if self.card.exposure:
            exposure = self._of("number", self.card.exposure)
            is_usable = f"AND(ISNUMBER({exposure}),{exposure}>=0,{exposure}<{_INFINITY})"
            return f'IF({is_usable},EXP({score})*{exposure},"")'
        if self.card.model.classes is None:
            return f"EXP({score})" if self.card.exponentiates else score
        if self.card.model.is_multiclass:
            winner = f"MATCH(MAX({self._scores}),{self._scores},0)"
        else:
            winner = f"IF({self._at('probability', 0, 1)}>{constants.cutoff},2,1)"
        return f"INDEX({constants.classes},1,{winner})"

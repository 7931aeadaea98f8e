"""How each database spells values, reads columns and looks things up."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, ClassVar

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import EBMError
from ebm_engine.export.levels import SPACES
from ebm_engine.export.sql.layout import WIDTH, call, case, chained, enclosed, filled

_BRANCHES = 8  # of one CASE; more are nested, so that a row meets few comparisons
_UNQUOTABLE = re.compile(r"([\x00-\x1f\\\u00a0\u3000])")  # editors or settings would alter these
_ZONE = r"':[0-9][0-9.]* ?(Z|[+-][0-9][0-9:]*)$'"


class Dialect(ABC):
    title: str
    needs: str
    date_types: str
    most_columns: int
    infinity: str
    barrier = ""  # keeps a step from being copied into every expression that uses it
    character = "chr"
    greatest = "greatest"
    boolean_texts = ("'true'", "'false'")
    name_rule = "ignores letter case in names"
    whole_row: str | None  # spreads a row that was carried along as one value

    def name(self, name: str) -> str:
        if not name or "\0" in name:
            raise EBMError(f"{self.title} cannot have the name {name!r}. Rename it.")
        return '"' + self.stored_name(name).replace('"', '""') + '"'

    def stored_name(self, name: str) -> str:
        return name

    def name_key(self, name: str) -> bytes:
        """Return a key that is equal for two column names that one table cannot both hold."""
        return name.encode().lower()

    def text(self, text: str) -> str:
        pieces = [
            f"{self.character}({ord(piece)})" if odd % 2 else "'" + piece.replace("'", "''") + "'"
            for odd, piece in enumerate(_UNQUOTABLE.split(text))
            if piece or not text
        ]
        return " || ".join(pieces)

    def number(self, value: float) -> str:
        """Spell a number so that it is read back as exactly this double."""
        if math.isinf(value):
            return self.infinity if value > 0 else f"-{self.infinity}"
        return self.finite_number(value)

    def label(self, value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).upper()
        if isinstance(value, float):
            return f"CAST({self.number(value)} AS DOUBLE PRECISION)"
        return self.text(value) if isinstance(value, str) else str(value)

    def as_text(self, value: str) -> str:
        return f"CAST({value} AS TEXT)"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, {self.text(SPACES)})"

    def without_nan(self, column: str) -> str:
        """Return SQL for the column as text, with NULL for NaN but not for the word."""
        text = self.as_text(column)
        is_number = f"NOT ({self.is_fraction(column)} AND lower({text}) LIKE '%nan')"
        return case([(is_number, text)])

    def fraction(self, column: str) -> str:
        """Return SQL for the value of a column that `is_fraction`. It compiles for any type."""
        return f"CAST({self.as_text(column)} AS FLOAT8)"

    def bin(self, value: str, cuts: Floats) -> str:
        """Return SQL for 1 plus the number of cuts at or below the value, or 0 for NULL."""
        bins = [str(found) for found in range(1, len(cuts) + 2)]
        steps = _steps(value, [self.number(cut) for cut in cuts.tolist()], bins)
        return case([(f"{value} IS NULL", 0)], steps)

    @abstractmethod
    def finite_number(self, value: float) -> str: ...

    @abstractmethod
    def as_number(self, column: str) -> str:
        """Return SQL for the column as a double, or NULL for NaN and blank text."""

    @abstractmethod
    def parsed(self, text: str) -> str:
        """Return SQL for the number that a text spells, or NULL."""

    @abstractmethod
    def as_seconds(self, column: str) -> str: ...

    @abstractmethod
    def as_clock(self, column: str) -> str:
        """Return SQL for the seconds of a time of day or a duration, which may be a number."""

    @abstractmethod
    def date_part(self, seconds: str, part: str) -> str:
        """Return SQL for a part of a date, in UTC. Monday is 0."""

    @abstractmethod
    def is_boolean(self, column: str) -> str: ...

    @abstractmethod
    def is_fraction(self, column: str) -> str:
        """Return SQL that tests whether the column's type is for numbers that need not be whole."""

    @abstractmethod
    def entry(self, table: Floats | Ints, index: str) -> str:
        """Return SQL for `table[index]`, counting from 0."""


class SQLite(Dialect):
    title, needs = "SQLite", "3.38 or later, built with its math functions"
    date_types = "ISO text (UTC unless it has a zone)"
    most_columns, infinity, barrier = 2000, "9e999", "LIMIT -1 OFFSET 0"
    character, greatest = "char", "max"
    boolean_texts = ("'1'", "'0'")
    whole_row = None
    _PARTS: ClassVar = {"year": "%Y", "month": "%m", "weekday": "%w", "hour": "%H"}

    def finite_number(self, value: float) -> str:
        """Spell a finite number exactly.

        SQLite can misread a decimal's last bit, but it divides whole numbers exactly.
        """
        denominator = value.as_integer_ratio()[1]
        places = -int(Decimal(repr(value)).as_tuple().exponent)
        digits = int(Decimal(repr(value)).scaleb(places))
        if abs(digits) < 2**53 and 0 < places <= 18:
            return repr(value) if denominator <= 2**places else f"{digits} / 1e{places}"
        mantissa, exponent = math.frexp(value)
        shift, sign = abs(exponent - 53), "*" if exponent > 53 else "/"
        factors = [2**62] * (shift // 62) + [2 ** (shift % 62)]
        return f" {sign} ".join([f"{int(mantissa * 2**53)} * 1.0", *map(str, factors)])

    def as_text(self, value: str) -> str:
        return f"({value} || '')"  # unlike CAST, this drops the column's collation

    def trimmed(self, text: str) -> str:
        return f"trim({text}, char({', '.join(str(ord(space)) for space in SPACES)}))"

    def without_nan(self, column: str) -> str:
        return self.as_text(column)  # SQLite stores NaN as NULL

    def fraction(self, column: str) -> str:
        return column

    def as_number(self, column: str) -> str:
        return self.parsed(column)

    def parsed(self, text: str) -> str:
        return case([(f"{text} = CAST({text} AS NUMERIC)", f"CAST({text} AS REAL)")])

    def as_seconds(self, column: str) -> str:
        return f"round((julianday({column}) - 2440587.5) * 86400000) / 1000"

    def as_clock(self, column: str) -> str:
        text = f"ltrim({column}, ' -')"
        after_hours = f"substr({text}, instr({text}, ':') + 1)"
        size = (
            f"CAST({text} AS INTEGER) * 3600 + CAST({after_hours} AS INTEGER) * 60 "
            f"+ CAST(substr({after_hours}, 4) AS REAL)"
        )
        seconds = f"round({size}, 6) * iif(ltrim({column}) GLOB '-*', -1, 1)"
        is_clock = f"{text} GLOB '[0-9]*:[0-5][0-9]*' AND {text} NOT GLOB '*[^0-9:. ]*'"
        return case([(is_clock, seconds)], self.parsed(column))

    def date_part(self, seconds: str, part: str) -> str:
        found = f"CAST(strftime('{self._PARTS[part]}', {seconds}, 'unixepoch') AS INTEGER)"
        return f"({found} + 6) % 7" if part == "weekday" else found

    def is_boolean(self, column: str) -> str:
        return f"typeof({column}) = 'integer' AND {column} IN (0, 1)"

    def is_fraction(self, column: str) -> str:
        return f"typeof({column}) = 'real'"

    def entry(self, table: Floats | Ints, index: str) -> str:
        """Read the entry as a field of fixed width in a blob.

        SQLite has no arrays, but it goes straight to such a field.
        """
        fields = list(map(repr, table.tolist()))
        width = 1 + max(map(len, fields))
        text, per_line = "".join(field.rjust(width) for field in fields), WIDTH // width * width
        lines = [f"'{text[at : at + per_line]}'" for at in range(0, len(text), per_line)]
        blob = enclosed("CAST(", chained(lines, "||"), " AS BLOB)")
        size = f"length(CAST('{' ' * width}' AS BLOB))"  # which depends on the database's encoding
        field = call("substr", [blob, f"{index} * {size} + 1", size])
        return f"CAST(CAST({field} AS TEXT) AS {'REAL' if table.dtype.kind == 'f' else 'INTEGER'})"


class DuckDB(Dialect):
    title, needs = "DuckDB", "1.1 or later"
    date_types = "a date or a timestamp (UTC unless it has a zone)"
    most_columns, infinity = 2**31, "CAST('Infinity' AS DOUBLE)"
    whole_row = "unnest({})"

    def finite_number(self, value: float) -> str:
        return repr(value) if "e" in repr(value) else f"{value!r}e0"  # else it is a DECIMAL

    def as_number(self, column: str) -> str:
        # By way of text, a FLOAT's 0.7 stays 0.7.
        narrow = (f"typeof({column}) = 'FLOAT'", f"TRY_CAST({self.as_text(column)} AS DOUBLE)")
        number = case([narrow], f"TRY_CAST({column} AS DOUBLE)")
        return f"nullif({number}, CAST('NaN' AS DOUBLE))"

    def as_clock(self, column: str) -> str:
        text = self.as_text(column)
        padded = rf"regexp_replace({text}, '^(\d+:\d\d)$', '\1:00')"
        number = f"nullif(TRY_CAST({text} AS DOUBLE), CAST('NaN' AS DOUBLE))"
        return call("coalesce", [number, f"epoch(TRY_CAST({padded} AS INTERVAL))"])

    def parsed(self, text: str) -> str:
        return f"TRY_CAST(replace({text}, '_', '?') AS DOUBLE)"  # or 1_10 would be 110

    def as_seconds(self, column: str) -> str:
        text = self.as_text(column)
        zoned = (f"regexp_matches({text}, {_ZONE})", f"epoch(TRY_CAST({column} AS TIMESTAMPTZ))")
        return case([zoned], f"epoch(TRY_CAST({text} AS TIMESTAMP))")

    def date_part(self, seconds: str, part: str) -> str:
        moment = f"make_timestamp(CAST(floor({seconds}) AS BIGINT) * 1000000)"
        return f"isodow({moment}) - 1" if part == "weekday" else f"{part}({moment})"

    def is_boolean(self, column: str) -> str:
        return f"typeof({column}) = 'BOOLEAN'"

    def is_fraction(self, column: str) -> str:
        return f"left(typeof({column}), 5) IN ('FLOAT', 'DOUBL', 'DECIM')"

    def entry(self, table: Floats | Ints, index: str) -> str:
        return f"{_array(table, '[]')}[{index} + 1]"


class PostgreSQL(Dialect):
    title, needs = "PostgreSQL", "12 or later"
    date_types = DuckDB.date_types
    most_columns, infinity, barrier = 1664, "CAST('Infinity' AS FLOAT8)", "OFFSET 0"
    whole_row = "({}).*"
    name_rule = "keeps only the first 63 bytes of a name"

    def stored_name(self, name: str) -> str:
        return name.encode()[:63].decode(errors="ignore")

    def name_key(self, name: str) -> bytes:
        return self.stored_name(name).encode()

    def text(self, text: str) -> str:
        if "\0" in text:
            raise EBMError(f"PostgreSQL's text cannot hold the NUL character in {text!r}.")
        return super().text(text)

    def finite_number(self, value: float) -> str:
        return repr(value)

    def as_number(self, column: str) -> str:
        is_given = f"{self.is_fraction(column)} OR trim({self.as_text(column)}) <> ''"
        is_narrow = f"pg_typeof({column}) = CAST('float4' AS REGTYPE)"  # its 0.7 must stay 0.7
        numbers = {is_narrow: self.fraction(column), is_given: f"CAST({column} AS FLOAT8)"}
        return case((test, f"nullif({number}, 'NaN')") for test, number in numbers.items())

    def as_clock(self, column: str) -> str:
        text = self.as_text(column)
        interval = f"date_part('epoch', CAST({text} AS INTERVAL))"
        return call("coalesce", [self.parsed(text), case([(f"{text} ~ '[0-9]'", interval)])])

    def parsed(self, text: str) -> str:
        pattern = "'^[+-]?([0-9]{1,99}[.]?[0-9]{0,99}|[.][0-9]{1,99})([eE][+-]?[0-9]{1,2})?$'"
        return case([(f"{text} ~ {pattern}", f"CAST({text} AS FLOAT8)")])

    def as_seconds(self, column: str) -> str:
        text = self.as_text(column)
        is_zoned = f"pg_typeof({column}) = CAST('timestamptz' AS REGTYPE) OR {text} ~ {_ZONE}"
        zoned = (is_zoned, f"date_part('epoch', CAST({column} AS TIMESTAMPTZ))")
        plain = (f"trim({text}) <> ''", f"date_part('epoch', CAST({column} AS TIMESTAMP))")
        return case([zoned, plain])

    def date_part(self, seconds: str, part: str) -> str:
        moment = f"to_timestamp(floor({seconds})) AT TIME ZONE 'UTC'"
        if part == "weekday":
            return f"date_part('isodow', {moment}) - 1"
        return f"date_part('{part}', {moment})"

    def is_boolean(self, column: str) -> str:
        return f"pg_typeof({column}) = CAST('boolean' AS REGTYPE)"

    def is_fraction(self, column: str) -> str:
        return f"pg_typeof({column}) = ANY (CAST('{{float8,float4,numeric}}' AS REGTYPE[]))"

    def bin(self, value: str, cuts: Floats) -> str:
        return f"coalesce(1 + {call('width_bucket', [value, _array(cuts, '{}')])}, 0)"

    def entry(self, table: Floats | Ints, index: str) -> str:
        return f"({_array(table, '{}')})[{index} + 1]"


def _array(table: Floats | Ints, brackets: str) -> str:
    """Spell an array as a cast from text, which is read straight into doubles."""
    kind = "FLOAT8" if table.dtype.kind == "f" else "INTEGER"
    entries = filled(map(repr, table.tolist()), ",")
    return enclosed(f"CAST('{brackets[0]}", entries, f"{brackets[1]}' AS {kind}[])")


def _steps(value: str, edges: Sequence[str], results: Sequence[str]) -> str:
    """Return SQL for the result that comes before the first edge above the value."""
    if not edges:
        return results[0]
    size = math.ceil(len(results) / _BRANCHES)
    starts = range(0, len(results), size)
    groups = [_steps(value, edges[at : at + size - 1], results[at : at + size]) for at in starts]
    conditions = [f"{value} < {edges[at - 1]}" for at in starts[1:]]
    return case(zip(conditions, groups, strict=False), groups[-1])


DIALECT_BY_NAME = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgresql": PostgreSQL()}

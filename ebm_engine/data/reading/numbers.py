"""Numbers as people write them. The work is done once for each distinct text."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data.reading.parsed import (
    MISSING_MARKS,
    SAMPLE,
    Parsed,
    advice,
    describe_strays,
    distinct_texts,
    few_strays,
    spread_sample,
)
from ebm_engine.data.reading.styles import CURRENCY, guess_style, is_multiplier, without_style
from ebm_engine.model import Notation, Style
from ebm_engine.text import listing

_UNIT = r"[^\d\s.,:;/()+*<>=_-][^\d,:;()+*<>=_-]{0,11}[23]?"
_NUMBER = (
    rf"^(?P<before>[(+-]?) ?(?P<currency>{CURRENCY}?)\s*(?P<sign>[(+-]?) ?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<exponent>(?:[eE][+-]?\d+)?)"
    rf"(?P<after>[)-]?) ?(?P<unit>(?:{_UNIT})?)(?P<end>\)?)$"
)
_NUMBER_PATTERN = re.compile(_NUMBER)
_ACCOUNTING_ZERO = rf"{CURRENCY}\s*-+|-+\s*{CURRENCY}"
_DASHES = "[\u2212\u2012\u2013\u2014]"
# By decimal mark: digits with or without separators of thousands (or of lakhs and crores).
_DIGITS = {
    mark: rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+"
    rf"|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})(?:[{mark}]\d*)?"
    for mark, other in (".,", ",.")
}
_CODE = r"0+[1-9]\d*|\d{16,}"
_RAISED = "([0-9])[\u00b9\u00b2\u00b3\u2070\u2074-\u2079]+[)\u207e]?$"
_COMMA_REMARK = "the decimal mark is a comma."


def looks_like_number(cell: str) -> bool:
    text = re.sub(_DASHES, "-", unicodedata.normalize("NFKC", cell))
    return bool(_NUMBER_PATTERN.match(text) or re.fullmatch(_ACCOUNTING_ZERO, text))


def decimal_votes(texts: pd.Series) -> dict[str, int]:
    """Count, for each decimal mark, the texts that make sense with it alone."""
    return _votes(_split(_normalise(texts))["digits"])


def _votes(digits: pd.Series) -> dict[str, int]:
    point, comma = (digits.str.fullmatch(_DIGITS[mark]) for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def _normalise(texts: pd.Series) -> pd.Series:
    normal = pd.Series(compute.utf8_normalize(pa.array(texts), "NFKC"), dtype="str")
    return normal.str.replace(_DASHES, "-", regex=True).str.replace("\u2019", "'").str.strip()


def _split(texts: pd.Series) -> pd.DataFrame:
    parts = compute.extract_regex(pa.array(texts), _NUMBER)
    return pd.DataFrame(
        {name: compute.struct_field(parts, name) for name in _NUMBER_PATTERN.groupindex},
        dtype="str",
    )


@dataclass(frozen=True)
class NumberReader:
    """A NumberReader reads columns of text as numbers.

    `given` is the user's decimal mark. Without one a column decides, or else `usual` does.
    `is_sure` says that `usual` rests on evidence.
    """

    given: str | None
    usual: str
    is_sure: bool = True

    def read(
        self,
        column: pa.ChunkedArray,
        *,
        forced: bool = False,
        unit: str | None = None,
        style: Style | None = None,
    ) -> Parsed | None:
        """Read the column as numbers, or return None if it is not a column of numbers.

        `unit` is the one that training saw. Without a `style`, the cells decide it.
        """
        if (plain := self.read_plain(column, forced)) is not None:
            return plain
        if not forced and _is_clearly_text(column):
            return None
        nearly_plain = self._read_nearly_plain(column)
        return nearly_plain or self._read_written(column, forced, unit, style)

    def read_plain(self, column: pa.ChunkedArray, forced: bool) -> Parsed | None:
        """Quickly read numbers that are written as programs write them, or else return None."""
        takes_points = (self.given or self.usual) == "." and self.is_sure
        for kind in (pa.int64(), pa.float64()) if takes_points else (pa.int64(),):
            try:
                spread_sample(column).cast(kind)
                values = column.cast(kind).to_numpy()
            except pa.ArrowInvalid:
                continue
            may_be_codes = kind == pa.int64() or not (forced or _has_fractions(values))
            return None if may_be_codes and _is_padded_or_long(column) else Parsed(values)
        return None

    def _read_nearly_plain(self, column: pa.ChunkedArray) -> Parsed | None:
        """Quickly read numbers with decimal commas and missing marks, as `_read_written` would."""
        mark = self.given or self.usual
        pattern = rf"^-?(?:0|[1-9]\d{{0,14}})(?:[{mark}]\d+)?(?:[eE][+-]?\d{{1,2}})?$"
        if not (self.given or self.is_sure):
            return None
        for cells in (spread_sample(column), column):
            is_plain = compute.match_substring_regex(cells, pattern)
            marks = cells.filter(compute.invert(is_plain)).unique()
            if len(marks) > len(MISSING_MARKS) or not MISSING_MARKS.issuperset(
                text.lower() for text in marks.to_pylist()
            ):
                return None
        plain, parsed = compute.if_else(is_plain, column, None), Parsed(None)
        if mark == "," and compute.any(compute.match_substring(plain, ",")).as_py():
            plain = compute.replace_substring(plain, ",", ".")
            parsed.remarks.append(_COMMA_REMARK)
        if written := sorted(set(marks.to_pylist()) - {""}):
            parsed.remarks.append(f"{listing(written)} means missing.")
        parsed.values = _whole_if_possible(plain.cast(pa.float64()).to_numpy())
        return parsed

    def _read_written(
        self, column: pa.ChunkedArray, forced: bool, unit: str | None, given: Style | None
    ) -> Parsed | None:
        written, codes, counts = distinct_texts(column)
        # Normalising would make a footnote's raised number into more digits.
        has_notes = given in (None, Style.FLAGGED)
        texts = _normalise(
            written.str.replace(_RAISED, r"\1[note]", regex=True) if has_notes else written
        )
        style = given or guess_style(texts, counts)
        texts, powers, negative, said = without_style(texts, style)
        parts, parsed = _split(texts), Parsed(None)
        missing = texts.str.lower().isin(MISSING_MARKS).to_numpy()
        if not forced and _are_codes(texts, counts, missing):
            return None
        values = self._magnitudes(parts, parsed) * _signs(parts, parsed)
        values = _shifted(np.where(negative, -np.abs(values), values), powers)
        suffix_is_money = parts["unit"].str.fullmatch(CURRENCY)
        units = parts["unit"].mask(suffix_is_money, "")
        currencies = set(
            parts["currency"].mask(suffix_is_money, parts["unit"])[np.isfinite(values)]
        ) - {""}
        by_unit = pd.Series(counts * np.isfinite(values)).groupby(units.where(units != "")).sum()
        if unit is None:
            is_shared = len(by_unit) and by_unit.max() >= counts[~missing].sum() / 2
            unit = str(by_unit.idxmax()) if is_shared else ""
        values[~units.isin(["", unit]).to_numpy()] = np.nan
        if unit == "%":
            values = _shifted(values, np.where(units == "%", -2, 0))
        zero = texts.str.fullmatch(_ACCOUNTING_ZERO).to_numpy()
        infinite = texts.str.fullmatch(r"(?i)[+-]?inf(inity)?").to_numpy()
        values[zero], values[infinite] = (
            0,
            np.where(texts[infinite].str.startswith("-"), -np.inf, np.inf),
        )
        readable = ~np.isnan(values)
        stray = ~readable & ~missing
        if not forced and not missing.all():
            two_labels = unit not in ("", "%") and readable.sum() <= 2 < counts.sum() / 5
            is_fraction = unit.startswith("\u2044")  # normalising makes 1½ into 11, then /2
            is_text = two_labels or is_fraction or len(currencies) > 1
            if is_text or not few_strays(readable, stray, counts):
                return None
        parsed.changes = _changes(currencies, unit)
        if said:
            (parsed.remarks if given else parsed.doubts).append(said)
        elif style is None and is_multiplier(unit):
            parsed.doubts.append(
                f"the unit {unit!r} was dropped, but it may multiply the number. "
                f"{advice('multiply', Style.MULTIPLES)} {advice('only drop it', Style.ONE_UNIT)}"
            )
            parsed.changes = _changes(currencies, "")
        if zero.any():
            parsed.remarks.append("a dash beside a currency sign is zero.")
        if style or unit or stray.any():
            parsed.notation = replace(parsed.notation, style=style or Style.ONE_UNIT)
        if marks := sorted(set(written[missing]) - {""}):
            parsed.remarks.append(f"{listing(marks)} means missing.")
        if stray.any():
            parsed.doubts.append(describe_strays(written, stray, codes, "a number"))
        parsed.values, parsed.unit = _whole_if_possible(values)[codes], unit
        return parsed

    def _magnitudes(self, parts: pd.DataFrame, parsed: Parsed) -> Floats:
        digits = parts["digits"]
        votes = _votes(digits)
        mark = self.given or (
            self.usual if votes["."] == votes[","] else max(votes, key=votes.__getitem__)
        )
        other = "." if mark == "," else ","
        valid = digits.str.fullmatch(_DIGITS[mark])
        marked = digits[valid & digits.str.contains("[.,]")]
        bare = digits.where(valid).str.replace(f"[{other}' ]", "", regex=True).str.replace(",", ".")
        values: Floats = (
            pa.array(bare + parts["exponent"]).cast(pa.float64()).to_numpy(zero_copy_only=False)
        )
        if len(marked) and not (self.given or any(votes.values()) or self.is_sure):
            parsed.doubts.append(
                f"{marked.iloc[0]!r} was read as {values[marked.index[0]]:.15g}, but the file does "
                f"not show its decimal mark. If that is {other!r}, say so."
            )
        if mark != (self.given or self.usual):
            parsed.notation = Notation(decimal=mark)
        if mark == "," and marked.str.contains(",").any():
            parsed.remarks.append(_COMMA_REMARK)
        if digits[valid].str.contains(f"[{other}' ]").any():
            parsed.remarks.append("separators of thousands were dropped.")
        return values


def _has_fractions(values: Floats) -> bool:
    return any(np.any(part > np.floor(part)) for part in (values[:SAMPLE], values))


def _is_padded_or_long(column: pa.ChunkedArray) -> bool:
    lengths = compute.binary_length(column)
    after_zero = lengths.filter(compute.starts_with(column, "0"))
    return bool(
        (compute.max(after_zero).as_py() or 0) > 1 or (compute.max(lengths).as_py() or 0) > 15
    )


def _whole_if_possible(values: Floats) -> Floats | Ints:
    is_whole = (np.abs(values) < 2**53).all() and not (values % 1).any()
    return values.astype(np.int64) if is_whole else values


def _is_clearly_text(column: pa.ChunkedArray) -> bool:
    """Say from a sample whether the column is text, to spare parsing all of it."""
    sample = Counter(text.strip() for text in spread_sample(column).drop_null().to_pylist())
    present = [text for text in sample if text.casefold() not in MISSING_MARKS][:50]
    numbers = sum(looks_like_number(re.sub("^(?i:[dc]r)", "", text).strip()) for text in present)
    if len(present) > 12:
        return numbers < len(present) / 4
    return not numbers and sum(sample[text] for text in present) > SAMPLE


def _changes(currencies: set[str], unit: str) -> dict[str, str]:
    keeping, changes = advice("keep the text", "category"), {}
    if currencies:
        changes[f"the currency sign {listing(sorted(currencies))} was dropped."] = keeping
    if unit == "%":
        changes["percentages became fractions, so 12% is 0.12."] = advice("keep 12", Style.DIGITS)
    elif unit:
        changes[f"the unit {unit!r} was dropped."] = keeping
    return changes


def _shifted(values: Floats, powers: Ints) -> Floats:
    """Multiply by powers of ten by way of text, so that 7% is exactly the number written 0.07."""
    moved, shifted = powers != 0, values.copy()
    with np.errstate(over="ignore"):
        products = values[moved] * 10.0 ** powers[moved]
    shifted[moved] = [float(f"{value:.15g}") for value in products.tolist()]
    return shifted


def _signs(parts: pd.DataFrame, parsed: Parsed) -> Floats:
    """Return 1 or -1, or NaN where signs and brackets make no sense."""
    marks = parts["before"] + parts["sign"] + parts["after"] + parts["end"]
    if (marks == "()").any():
        parsed.remarks.append("numbers in brackets are negative.")
    return np.asarray(marks.map({"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}), dtype=np.float64)


def _are_codes(texts: pd.Series, counts: Ints, missing: Flags) -> bool:
    """Say whether a column of whole numbers holds codes.

    Codes have leading zeros, or more digits than a float holds.
    """
    whole = texts.str.fullmatch(r"\d+").to_numpy()
    return bool(
        texts.str.fullmatch(_CODE).any() and counts[whole].sum() >= 0.9 * counts[~missing].sum()
    )

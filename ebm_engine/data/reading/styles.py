"""What people write around a number: multiples, debits and credits, and flags."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Ints
from ebm_engine.data.reading.parsed import advice
from ebm_engine.model import Style
from ebm_engine.text import listing

_SIGNS = "$€£¥₩₹₽₺₪฿₫₱₦"
CURRENCY = (
    rf"(?:[A-Z]{{0,3}} ?[{_SIGNS}\\]"
    r"|USD|EUR|GBP|JPY|KRW|CNY|CHF|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?)"
)
_MULTIPLIERS = {
    3: "k K thousand Thousand Tsd Tsd. 千 천",
    4: "万 萬 만",
    5: "L lakh Lakh lakhs Lakhs lac Lac lacs Lacs",
    6: "m M MM mn Mn mln million Million Mio Mio. 百万 백만",
    7: "Cr crore Crore crores Crores 千万 천만",
    8: "億 亿 억",
    9: "b B bn Bn billion Billion Mrd Mrd.",
    12: "T tn trillion Trillion 兆 조",
}
_POWERS = {word: power for power, words in _MULTIPLIERS.items() for word in words.split()}
_ALSO_UNITS = {"m", "M", "MM", "b", "B", "L", "T", "Cr"}  # such as metres, bytes and a credit
_WORDS = "|".join(map(re.escape, sorted(_POWERS, key=len, reverse=True)))
_MULTIPLE = rf"({_WORDS})( .+|[{_SIGNS}円원元人명)]|)$"

_DEBIT, _CREDIT = r"(?i:dr\.?|debit)", r"(?i:cr\.?|credit)"
# Each pair is a debit and a credit, if both are there.
_LETTER_PAIRS = ({"D", "C"}, {"S", "H"}, {"DB", "CR"}, {"Db", "Cr"})
_MARKS = {Style.DR_NEGATIVE: f"{_DEBIT}|D[Bb]|D|S", Style.CR_NEGATIVE: f"{_CREDIT}|C|H"}

# Statistics offices write several flags in alphabetical order, which few units are in.
_FLAG_LETTERS = "bcdefnprsuz"
_LETTERS = "|".join(
    letter + "".join(f"{later}?" for later in _FLAG_LETTERS[at + 1 :])
    for at, letter in enumerate(_FLAG_LETTERS)
)
_FOOTNOTE = r"[*†‡]+|\([a-z]{1,3}\)|\[\w{1,4}\]|@[A-Z]"
_FLAG = rf"([\d%:])(?: *({_LETTERS}|i)| ?({_FOOTNOTE}))$"
_SPREAD = r"(\d) ?(?:(?:±|\+/-) ?[\d.,]+|\([\d.,]+%?\))"  # as in 12 ± 3 and 12 (3.4)
_POWER_OF_TEN = r"(\d)(?: ?[\u00d7x*] ?10\^|[dD](?=[+-]))([+-]?\d+)$"
_ONE_NUMBER = (
    r"^(?:(?:\D*[^\w\-.,])?(-[.,]?\d)|\D*?([.,]?\d))([\d.,' ]*\d)?"
    r"(?:\D*|(?:\D+[a-z]|[a-df-z])[23])$"  # m2 is a unit, and e2 a power of ten
)


class Bare(NamedTuple):
    """Bare holds texts without their style's marks, and what those marks meant for each."""

    texts: pd.Series
    powers: Ints
    negative: Flags
    remark: str


def is_multiplier(unit: str) -> bool:
    return bool(re.fullmatch(_MULTIPLE, unit)) and unit != "m"


def guess_style(texts: pd.Series, counts: Ints) -> Style | None:
    """Tell the style from what follows the numbers. None stands for at most a shared unit."""
    has_number = texts.str.contains(r"\d").to_numpy()
    numbers = texts[has_number].str.replace(rf"^({_DEBIT}|{_CREDIT}) ?(.+)", r"\2 \1", regex=True)
    endings = numbers.str.replace(r"^\D*\d(?:[\d.,' ]*\d)?(?:[eE][+-]?\d+)?%?[ -]*", "", regex=True)
    if len(numbers) < 1 or (len(numbers) <= 2 and counts.sum() > 10):  # two labels, not numbers
        return None
    by_ending = pd.Series(counts[has_number]).groupby(endings.to_numpy()).sum()
    rows = Counter({str(ending): int(size) for ending, size in by_ending.nlargest(50).items()})
    if _are_multiples(rows, numbers):
        return Style.MULTIPLES
    if ledger := _ledger_style(rows):
        return ledger
    return Style.FLAGGED if _are_flagged(rows, texts, counts) else None


def _are_multiples(rows: Counter[str], numbers: pd.Series) -> bool:
    found = {ending: match[1] for ending in rows if (match := re.fullmatch(_MULTIPLE, ending))}
    words, others = set(found.values()), rows.total() - sum(rows[ending] for ending in found)
    if len({_POWERS[word] for word in words}) > 1:
        return True
    if not words:
        return False
    is_money = numbers.str.contains(f"[{_SIGNS}]").any()
    return bool(is_money or (others >= rows.total() / 10 and not words & _ALSO_UNITS))


def _ledger_style(rows: Counter[str]) -> Style | None:
    if set(rows) - {""} in _LETTER_PAIRS or any(re.fullmatch(_DEBIT, ending) for ending in rows):
        return Style.DR_NEGATIVE
    if rows[""] and any(re.fullmatch(_CREDIT, ending) for ending in rows):
        return Style.CR_NEGATIVE
    return None


def _are_flagged(rows: Counter[str], texts: pd.Series, counts: Ints) -> bool:
    flagged = texts.str.replace(_FLAG, r"\1", regex=True).ne(texts).to_numpy()
    if texts.str.startswith(":").any():  # a statistics office's gap
        return bool(flagged.any())
    flagged = flagged & ~texts.str.contains(r"\d[a-z]+$").to_numpy()  # 12b may be a label
    if not flagged.any():
        return False
    # Letters on most numbers are a unit, unless they vary.
    are_varied = sum(bool(re.fullmatch(_LETTERS, ending)) for ending in rows) > 1
    return bool(are_varied or counts[flagged].sum() <= rows.total() / 2)


def without_style(texts: pd.Series, style: Style | None) -> Bare:
    plain = Bare(texts, np.zeros(len(texts), np.int64), np.zeros(len(texts), bool), "")
    if style == Style.MULTIPLES:
        bare = _without_multiples(plain)
    elif style in _MARKS:
        bare = _without_ledger_marks(plain, style)
    elif style == Style.FLAGGED:
        found = texts.str.extract(_FLAG)
        flags = listing(sorted(found[1].fillna(found[2]).dropna().unique()))
        bare = plain._replace(
            texts=texts.str.replace(_FLAG, r"\1", regex=True),
            remark=f"the flags {flags} were dropped. {advice('keep the text', 'category')}",
        )
    elif style == Style.DIGITS:
        bare = plain._replace(
            texts=_only_digits(texts), remark="the text around each number was dropped."
        )
    else:
        return plain
    return plain if bare.texts.equals(texts) else bare


def _only_digits(texts: pd.Series) -> pd.Series:
    for pattern, replacement in (
        (rf"^- ?{CURRENCY}|^\(({CURRENCY})?([\d.,]+)\)$", r"-\2"),
        (_SPREAD, r"\1"),
        (_POWER_OF_TEN, r"\1e\2"),
        (_ONE_NUMBER, r"\1\2\3"),
    ):
        texts = texts.str.replace(pattern, replacement, regex=True)
    return texts


def has_spread_or_power(text: str) -> bool:
    """Say whether the text is one number, though it has two runs of digits."""
    return bool(re.fullmatch(rf"[-+\d.,]*(?:{_SPREAD}\D*|{_POWER_OF_TEN})", text))


def _without_multiples(plain: Bare) -> Bare:
    pattern = rf"(\d) ?{_MULTIPLE}"
    words = plain.texts.str.extract(pattern)[1]
    used = sorted(words.dropna().unique(), key=_POWERS.__getitem__)
    meanings = ", ".join(f"{word!r} as {10 ** _POWERS[word]:,}" for word in used)
    return plain._replace(
        texts=plain.texts.str.replace(pattern, r"\1\3", regex=True),
        powers=words.map(_POWERS).fillna(0).to_numpy(np.int64),
        remark=f"the numbers were multiplied, with {meanings}. "
        + advice("drop the letters instead", Style.DIGITS),
    )


def _without_ledger_marks(plain: Bare, style: Style) -> Bare:
    texts = plain.texts.str.replace(rf"^({_DEBIT}|{_CREDIT}) ?(.+)", r"\2 \1", regex=True)
    debits_fall = style == Style.DR_NEGATIVE
    other = Style.CR_NEGATIVE if debits_fall else Style.DR_NEGATIVE
    has_others = texts.str.contains(f"(?:{_MARKS[other]})$").any()
    return plain._replace(
        texts=texts.str.replace(
            rf"([\d{_SIGNS}]) ?(?:{'|'.join(_MARKS.values())})$", r"\1", regex=True
        ),
        negative=texts.str.contains(rf"[\d{_SIGNS}] ?(?:{_MARKS[style]})$").to_numpy(),
        remark=f"{'debits (DR)' if debits_fall else 'credits (CR)'} are negative, and the other "
        "amounts positive. "
        + (advice("swap them", other) if has_others else advice("drop the marks", Style.DIGITS)),
    )

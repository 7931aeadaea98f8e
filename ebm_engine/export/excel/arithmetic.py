"""One step of a user's formula as a cell's formula. Empty text is missing.

Spreadsheets call two numbers equal if 15 digits agree, and then make their difference zero. Taking
most of one from both is exact, and leaves the digits in which they differ.
"""

from collections.abc import Sequence

from ebm_engine.model import LARGEST_RESULT, SMALLEST_RESULT

_BLANK = '""'
_FUNCTIONS = {"abs": "ABS", "log": "LN", "sqrt": "SQRT", "min": "MIN", "max": "MAX"}
_VANISHING_POWER = -350  # exp() of less is out of range, and some programs call it an error


def constant_text(value: float | None) -> str:
    if value is None:
        return _BLANK
    text = repr(value).upper().removesuffix(".0")
    return f"({text})" if value < 0 else text


def within_range(value: str) -> str:
    smallest, largest = map(constant_text, (SMALLEST_RESULT, LARGEST_RESULT))
    return f"IF(ABS({value})<{smallest},0,IF(ABS({value})<={largest},{value},{_BLANK}))"


def operation_text(operator: str, operands: Sequence[str]) -> str:
    a, b, c = (*operands, "", "")[:3]
    is_missing = f"OR({','.join(f'{one}={_BLANK}' for one in operands)})"
    if operator == "missing":
        return f"IF({a}={_BLANK},1,0)"
    if operator == "if":
        return f"IF({a}={_BLANK},{_BLANK},IF({a}=0,{c},{b}))"
    if operator == "and":
        return f"IF(OR({a}=0,{b}=0),0,IF({is_missing},{_BLANK},1))"
    return f"IF({is_missing},{_BLANK},IFERROR({_of_numbers(operator, a, b)},{_BLANK}))"


def _of_numbers(operator: str, a: str, b: str) -> str:
    if operator in _FUNCTIONS:
        return f"{_FUNCTIONS[operator]}({','.join(filter(None, (a, b)))})"
    if operator in ("<", "<=", "="):
        return f"IF({_exactly(a, operator, b)},1,0)"
    if operator == "floor":
        return f"INT({a})-IF({_exactly(a, '<', f'INT({a})')},1,0)"
    if operator in ("+", "-"):
        taken = b if operator == "-" else f"(-{b})"
        is_close = f"ABS({a}-{taken})<ABS({b})*1E-9"
        return within_range(f"IF({is_close},{_exactly(a, '-', taken)},{a}{operator}{b})")
    if operator == "exp":
        return within_range(f"EXP(MAX({a},{_VANISHING_POWER}))")
    if operator == "^":
        size = within_range(f"POWER({a},{b})")
        of_others = f"IF({b}*LN(ABS({a}))<{_VANISHING_POWER},0,{size})"
        of_zero = f"IF({b}>0,0,IF({b}=0,1,{_BLANK}))"
        is_undefined = f"AND({a}<0,{_exactly(b, '<>', f'INT({b})')})"
        return f"IF({a}=0,{of_zero},IF({is_undefined},{_BLANK},{of_others}))"
    return within_range(f"{a}{operator}{b}")


def _exactly(a: str, sign: str, b: str) -> str:
    most = f"{b}*0.999999"
    return f"({a}-{most}){sign}({b}-{most})"

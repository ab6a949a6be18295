"""Numbers as people read them, the same on the page, in the terminal and in reports."""

import math

DASH = "–"


def number(value: float | None, digits: int = 4) -> str:
    """To some significant digits, keeping every digit before the point; a dash where undefined.

    With an exponent, the usual four digits become three, to keep the width.
    """
    if value is None or not math.isfinite(value):
        return DASH
    if value == 0:
        return "0"
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    if -5 < exponent < 9:
        return fixed(value, max(digits - 1 - exponent, 0))
    mantissa, _, power = f"{value:.{digits - 1 - (digits == 4)}e}".partition("e")
    return f"{mantissa}e{int(power)}".replace("-", "−")


def short_number(value: float) -> str:
    """A value of the data, with no trailing zeros."""
    text = number(value, 5).replace(",", "" if abs(value) < 10_000 else ",")  # It may be a year.
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def fixed(value: float | None, decimals: int = 2) -> str:
    if value is None or not math.isfinite(value):
        return DASH
    return number(value) if abs(value) >= 1e9 else f"{value:z,.{decimals}f}".replace("-", "−")


def percent(fraction: float | None, decimals: int = 1) -> str:
    """Never rounds up to 100%, which would claim an exact fit."""
    if fraction is None or not math.isfinite(fraction):
        return DASH
    if fraction < 1 and round(100 * fraction, decimals) == 100:
        return f"> {100 - 10.0**-decimals:.{decimals}f}%"
    return fixed(100 * fraction, decimals) + "%"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else fixed(p, 3)


def signed(text: str) -> str:
    """A formatted change, with its plus sign."""
    return text if text.startswith(("−", DASH)) else "+" + text

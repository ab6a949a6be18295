"""The marks that stand where a value is missing."""

import re
from string import ascii_lowercase

from data.values.words import Cells

ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"}
MISSING_MARKS = {
    *["", "na", "n/a", "n.a.", "k.a.", "<na>", "nan", "null", "none", "missing", "\\n", "."],
    *["..", "...", "…", "*", "?", "-", "--", "---", "–", "—", *map(str.lower, ERRORS)],
    *(f".{letter}" for letter in ascii_lowercase),  # Stata and SAS
}
# Beside these, NA is North America or Namibia.
PLACES = re.compile("EU|EMEA|APAC|LATAM|ASIA|AF|OC|SA|US|GB|UK|ZA|NG|FR|DE")


def is_missing_mark(text: str) -> bool:
    return text.lower() in MISSING_MARKS


def is_a_level(mark: str, cells: Cells) -> bool | None:
    """Of a mark that means missing among a file's numbers. None where it could be either."""
    others = cells.listed(~cells.among([mark]))[:300]
    if mark == "NA" and 2 * sum(bool(re.fullmatch("[A-Z]{2,5}", text)) for text in others) > len(others):
        return True if any(map(PLACES.fullmatch, others)) else None
    return None if mark.lower() == "none" or (mark == "-" and "+" in others) else False

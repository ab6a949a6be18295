"""A table of models as booktabs LaTeX, to be included in a paper."""

import re
import textwrap
import unicodedata
from statistics import mode

from reports.journal.estimates import FIGURE, at_the_point
from reports.journal.table import LABEL_CHARACTERS, PAGE_CHARACTERS, WRAPS_AT, JournalTable
from reports.table import Cell, printable

MAX_ROWS_ON_A_PAGE = 44
ROOMY_CHARACTERS = 70  # What fits across an article's page in its usual type.
GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma"
GREEK += " tau upsilon phi chi psi omega"
MATHS = {
    **{chr(ord("α") + place): f"\\{name}" for place, name in enumerate(GREEK.split()) if name != "o"},
    **{"<": "<", ">": ">", "|": "|", "−": "-", "²": "^2", "³": "^3", "×": r"\times", "±": r"\pm"},
    **{"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "→": r"\to", "Δ": r"\Delta", "∞": r"\infty"},
}
ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"${maths}$" for character, maths in MATHS.items()},
    # After \\ or a rule, a bare bracket would open an argument. The rest would join in ligatures.
    **{"[": "{[}", "]": "{]}", "-": "-{}", "`": r"\textasciigrave{}", '"': "''", "–": "--", "\u00a0": "~"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "*": "{*}"},
}


def escaped(text: str) -> str:
    spaced = "\u00a0".join(map(printable, unicodedata.normalize("NFC", text).split("\u00a0")))
    return re.sub(r"-\{\}(?!-)", "-", "".join(ESCAPES.get(character, character) for character in spaced))


def as_latex(table: JournalTable) -> str:
    long = len(table.rows) + len(table.notes) > MAX_ROWS_ON_A_PAGE
    text = "\n\n".join(_table(part, long) for part in table.parts())
    needs = [f"% The preamble needs \\usepackage{{booktabs{', longtable' if long else ''}}}."]
    if any(ord(character) > 0x17F and character not in "‘’“”…" for character in text):
        needs.append("% Some of its letters need XeLaTeX or LuaLaTeX, and a font that has them.")
    return "\n".join([*needs, text, ""])


def _table(table: JournalTable, long: bool) -> str:
    count, head = len(table.headings), table.rules[0]
    across = sum(map(table.width_of, range(count)))
    size = r"\small" if across <= ROOMY_CHARACTERS else r"\footnotesize"
    size = r"\scriptsize" if across > (ROOMY_CHARACTERS + PAGE_CHARACTERS) / 2 else size
    # The columns spread to the text's width, so that the notes are as wide as the table.
    columns = r"@{\extracolsep{\fill}}l" + "c" * (count - 1) + "@{}"
    leans = [
        mode([_lean(cell) for cell in own if cell.tone == FIGURE] or [0])
        for own in zip(*table.cells, strict=True)
    ]
    rows = [_row(row, leans) for row in ([Cell(heading.text) for heading in table.headings], *table.cells)]
    for place, row in enumerate(table.cells):
        if place in table.rules:
            rows[place + 1] = "\\midrule\n" + rows[place + 1]
        elif place > head and not row[0].text:
            rows[place] += "*"  # No page ends between an estimate and its error.
            rows[place + 1] += "" if place + 1 in table.rules else "[2pt]"
    caption, setting = rf"\caption{{{escaped(table.title)}}}", size + r"\setlength{\tabcolsep}{2pt}"
    notes = [r"\par\smallskip\raggedright" + (r"\footnotesize" if size == r"\small" else "")]
    notes += [f"{escaped(note)}\\par" for note in table.notes]
    if long:
        top = [r"\toprule", *rows[: head + 1], r"\midrule"]
        body = [rows[head + 1].removeprefix("\\midrule\n"), *rows[head + 2 :]]
        opening = [r"\begingroup" + setting, r"\setlength{\LTleft}{0pt}\setlength{\LTright}{0pt}"]
        opening += [rf"\begin{{longtable}}{{{columns}}}", caption + r" \\", *top, r"\endfirsthead"]
        closing = [r"\bottomrule", r"\end{longtable}", *notes, r"\endgroup"]
        return "\n".join([*opening, *top, r"\endhead", *body, *closing])
    opening = [r"\begin{table}[htbp]", caption, r"\smallskip" + setting]
    opening += [rf"\begin{{tabular*}}{{\linewidth}}{{{columns}}}", r"\toprule"]
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{tabular*}", *notes, r"\end{table}"])


def _row(cells: list[Cell], leans: list[int]) -> str:
    label = _wrapped(cells[0].text, LABEL_CHARACTERS, "l")
    return " & ".join([label, *map(_cell, cells[1:], leans[1:])]) + r" \\"


def _lean(cell: Cell) -> int:
    """How many more digits it has after its point than before."""
    whole, rest = (sum(map(str.isdigit, part)) for part in at_the_point(cell.text))
    return rest - whole


def _cell(cell: Cell, lean: int) -> str:
    """A sign and stars take no room, and a figure is padded to lean as its column does, so points line up."""
    if cell.tone != FIGURE:
        return _wrapped(cell.text, WRAPS_AT, "c")
    digits = cell.text.removeprefix("−").rstrip("*")
    sign, stars = r"\llap{$-$}" if cell.text.startswith("−") else "", "*" * cell.text.count("*")
    text = sign + escaped(digits) + (rf"\rlap{{$^{{{stars}}}$}}" if stars else "")
    extra = _lean(cell) - lean
    padding = rf"\hphantom{{{'0' * abs(extra)}}}" if extra else ""
    return padding + text if extra > 0 else text + padding


def _wrapped(text: str, width: int, side: str) -> str:
    lines = [escaped(line) for line in textwrap.wrap(text, width, break_long_words=False)]
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"

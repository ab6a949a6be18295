"""Names for columns: none blank, and no two the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from analysis.wording.phrases import listed
from data.notes import Notes, quoted


def column_names(header: Sequence[str], notes: Notes) -> list[str]:
    written = [
        re.sub(r"\s*[\x00-\x1f]\s*|\xa0", " ", unicodedata.normalize("NFC", name)).strip() for name in header
    ]
    taken, names, renamed = set(written), dict[str, None](), []
    copies: Counter[str] = Counter()
    for position, name in enumerate(written, 1):
        if not name or name in names:
            stem = name = name or f"Column {position}"
            while name in taken:
                copies[stem] += 1
                name = f"{stem} ({copies[stem] + 1})"
            taken.add(name)
            if written[position - 1]:
                renamed.append(quoted(name))
        names[name] = None
    if renamed:
        notes.add(f"Numbered the columns whose names repeat: {listed(renamed)}.")
    return list(names)

"""Long names cut to fit, keeping what tells each from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

# A word with the punctuation before it. snake_case, camelCase and Chinese come apart too.
WORD = re.compile(r"[\W_]*(?:\d+|[A-Z]?[a-zß-ÿ]+|[A-Z]+(?![a-z])|\w)[\])]*|[\W_]+")
# Before a level, as in cut(age, 3)[(20,40]], the column says more than the function that grouped it.
GROUPING = re.compile(r"\b(?:(?:fill|cut|lump)\(){1,3}(`[^`]+`|[\w.]+)(?:, [^\[:]*)?\)+(?=\[)")
MAX_OTHERS = 200
NARROW = 26  # Up to this many characters, one word stands for the beginning, so that a list reads evenly.
LONGEST = 300  # Characters that are looked at.


def short_names(names: Sequence[str], most: int, among: Iterable[str] = ()) -> list[str]:
    """Each in at most `most` characters. `among` holds other names that these might be taken for."""
    if all(len(name) <= most for name in names):
        return list(names)
    bare = [
        GROUPING.sub(lambda own: own[1].strip("`"), name[:LONGEST]) if len(name) > most else name
        for name in names
    ]
    names = bare if len({*bare}) == len({*names}) else names
    # Only names that begin alike can be taken for one another.
    start = max(min(most - 4, 12), 1)
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for name in {*names, *islice(among, MAX_OTHERS)}:
        uses[name[:start]].update(set(WORD.findall(name[:LONGEST])))
    return [_telling_words(name, most, uses[name[:start]]) if len(name) > most else name for name in names]


def short_name(name: str, most: int, among: Iterable[str] = ()) -> str:
    return short_names([name], most, among)[0]


def two_lines(name: str, width: int, among: Sequence[str]) -> list[str]:
    """Broken between words where it is too wide, and shortened until both lines fit."""
    for most in range(2 * width, width, -1):
        short = short_name(name, most, among)
        breaks = [
            word.start() for word in WORD.finditer(short) if len(short) - width <= word.start() <= width
        ]
        if len(short) > width and breaks:
            at = next((at for at in breaks[::-1] if short[at:].startswith((" ", ", "))), breaks[-1])
            at += short[at] == ","
            return [short[:at], short[at:].lstrip()]
    return [short_name(name, width, among)]


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _telling_words(name: str, most: int, uses: Counter[str]) -> str:
    """The rarest words and a category's level; then the word before each; then the beginning."""
    words = WORD.findall(name[:LONGEST])
    level = max((at for at, word in enumerate(words) if "[" in word and name[-1] == "]"), default=len(words))
    counts = [uses[word] - 0.5 * (at >= level) for at, word in enumerate(words)]
    usual = 0.75 * max(counts)
    rare = sorted((at for at, count in enumerate(counts) if count < usual), key=counts.__getitem__)
    kept: set[int] = set()
    beginning = range(len(words) if most > NARROW else 1)
    for group in (rare, [at - 1 for at in rare[:2] if 0 < at < level], beginning):
        for at in group:
            if len(_joined(words, kept | {at})) > most:
                break
            kept.add(at)
    return _joined(words, kept) if kept & set(rare) else cut(name, most)


def _joined(words: list[str], kept: set[int]) -> str:
    runs = groupby(range(len(words)), kept.__contains__)
    return "".join("".join(words[at] for at in run).lstrip(" _") if shown else "…" for shown, run in runs)

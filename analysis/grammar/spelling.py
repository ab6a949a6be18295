"""How the exported scripts write a function, a covariance or a family."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spelling:
    """Patterns for `str.format`: base R, and Python with NumPy, pandas and statsmodels."""

    r: str
    python: str

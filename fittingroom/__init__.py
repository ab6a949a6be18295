"""Fitting Room: multiple regression by exploration.

The application's own modules have plain names, such as `data` and `settings`, which people also use.
So nothing here imports them: the application runs in a process of its own, which `explore` starts.
"""

from fittingroom._process import Problem
from fittingroom._room import Room, explore

__all__ = ["Problem", "Room", "explore"]
__version__ = "0.2.1"

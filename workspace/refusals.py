"""Problems that are not about what the user typed."""

from problems import Problem


class Unavailable(Problem):
    """Nothing was stored, and the same request may succeed later."""


class Forbidden(Problem):
    """The person may not do this."""


class NotFound(Forbidden):
    """There is no such thing, or the person may not know that there is."""


class TooMany(Problem):
    """The person must wait before trying again."""

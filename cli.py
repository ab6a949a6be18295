"""The `fittingroom` command. Each module of commands/ named here is a subcommand."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from fittingroom import __version__
from problems import Problem, explained, shortage_behind

SUBCOMMANDS = {
    "describe": "show how a file is read",
    "fit": "fit one model and print its tables",
    "compare": "compare models on the cases they share",
    "search": "search among models",
    "example": "save an example dataset here, as a CSV file",
    "export": "write a report, a table of models, scripts or data with fits",
    "backup": "copy the workspaces, safely while serving",
}


def imported(module: str) -> ModuleType:
    """With this process set up for the libraries that it loads."""
    if module in sys.modules:
        return sys.modules[module]
    # Blocks of rows are too small to share among threads; waking them costs more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so the collector is spared looking at them, now or later.
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    name = words.pop(0) if words and words[0] in SUBCOMMANDS else ""
    listed = "\n".join(f"  fittingroom {word:<10}{purpose}" for word, purpose in SUBCOMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"fittingroom {name}".strip(),
        description=SUBCOMMANDS.get(name, "Serve the dashboard, and open FILE in it if one is given."),
        epilog=None if name else f"subcommands (each has --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"fittingroom {__version__}")
    if words == ["--version"]:
        parser.parse_args(words)  # It exits, before any library has loaded.
    command = imported(f"commands.{name or 'serve'}")
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(words))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        problem = explained(error, parser.prog) if isinstance(error, Problem) else shortage_behind(error)
        if problem is None:
            raise
        print(f"Problem: {problem.problem}\nHint: {problem.hint}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

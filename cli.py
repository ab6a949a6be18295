"""The `fittingroom` command. Each module of commands/ named here is a subcommand."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from problems import Problem

SUBCOMMANDS = {
    "describe": "show how a file is read",
    "fit": "fit one model and print its tables",
    "compare": "compare models on the cases they share",
    "search": "search among models",
    "example": "save an example dataset here, as a CSV file",
    "export": "write a model's report, scripts or data with fits",
    "backup": "copy the workspaces, safely while serving",
}


def imported(module: str) -> ModuleType:
    """Imports make many objects and no garbage, so the collector is spared looking at them, now or later."""
    if module in sys.modules:
        return sys.modules[module]
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    # Blocks of rows are too small to share among threads; waking them costs more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    name = words.pop(0) if words and words[0] in SUBCOMMANDS else ""
    command = imported(f"commands.{name}" if name else "app")
    listed = "\n".join(f"  fittingroom {word:<10}{purpose}" for word, purpose in SUBCOMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"fittingroom {name}".strip(),
        description=SUBCOMMANDS.get(name, "Serve the dashboard, and open FILE in it if one is given."),
        epilog=None if name else f"subcommands (each has --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(words))
    except Problem as error:
        print(f"Problem: {error.problem}\nHint: {error.hint}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())

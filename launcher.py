"""The console script: puts the flat layout on the path, then runs the command line."""

import sys
from pathlib import Path


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parent))
    import cli

    return cli.main()

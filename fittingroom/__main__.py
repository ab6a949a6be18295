"""`python -m fittingroom`, and the `fittingroom` command."""

import sys
from pathlib import Path


def put_application_on_path() -> None:
    """Only in a process that is the application's own. A wheel has it in `_app`, and a clone above."""
    package = Path(__file__).parent
    sys.path.insert(0, str(package / "_app" if (package / "_app").is_dir() else package.parent))


def main() -> int:
    put_application_on_path()
    import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())

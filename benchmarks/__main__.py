"""Runs the benchmarks and prints one table: `python -m benchmarks [NAME…]`. Above 1×, we are ahead."""

import argparse
from importlib import import_module

from benchmarks.measuring import print_rows

# Each is a module whose `rows()` gives its results. Run alone, some take options.
NAMES = ("fitting", "logistic", "panel", "reading", "searching", "clicks", "correcting", "features", "load")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    print_rows(row for name in names for row in import_module(f"benchmarks.{name}").rows())


if __name__ == "__main__":
    main()

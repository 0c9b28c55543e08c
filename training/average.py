"""Averages DepthNet's weights from the start and the end of a run, and keeps ViewNet's from the end.

The mean of a fine-tuned network and its starting point often makes fewer errors than either does.
"""

import argparse
import sys
from pathlib import Path

from training.weights import Networks, WeightsError


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.average", description=__doc__)
    for name in ("output", "start", "end"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args(arguments)
    if not args.output.parent.is_dir():
        parser.error(f"{args.output.parent} is not a folder")
    try:
        start, end = Networks.load(args.start), Networks.load(args.end)
        for early, late in zip(start.depth.parameters(), end.depth.parameters(), strict=True):
            late.data.lerp_(early.data, 0.5)
        end.save(args.output)
    except WeightsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

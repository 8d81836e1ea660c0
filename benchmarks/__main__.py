"""Time every feature through the API, the command line and the page, and print a Markdown table.

python -m benchmarks [--all] [AREA ...]
"""

import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks import features
from benchmarks.timing import median_s

AREAS = [module.name for module in pkgutil.iter_modules(features.__path__)]


def duration_text(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e3, "ms")) if seconds * pair[0] >= 1), (1e6, "µs"))
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


@click.command(help=__doc__)
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@click.option("--all", "with_slow", is_flag=True, help="Also the cases that take minutes.")
def main(areas: tuple[str, ...], with_slow: bool) -> None:
    for area in areas or AREAS:
        print(f"\n### {area.capitalize()}\n")
        print("| Feature | Through | Input | Time | Per second |\n|---|---|---|--:|--:|")
        with tempfile.TemporaryDirectory() as folder:
            os.environ["WHITEPOINT_HOME"] = str(Path(folder) / "home")  # not the user's own calibrations
            for case in import_module(f"benchmarks.features.{area}").cases(Path(folder)):
                if case.slow and not with_slow:
                    continue
                with threadpool_limits(1 if area == "estimation" else None):  # its targets are for one core
                    time_s = median_s(case.run)
                rate = f"{float(f'{case.items / time_s:.3g}'):,.0f}" if case.items > 2 else ""
                print(
                    f"| {case.feature} | {case.interface} | {case.size} | {duration_text(time_s)} | {rate} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

"""Redraws the picture in causes.md from a study's folder: `python -m docs.make_causes DIR`."""

import sys
from pathlib import Path

from epcaw_sim.experiments.drawing import draw
from epcaw_sim.experiments.results import read_results
from epcaw_sim.experiments.store import existing_store
from epcaw_sim.studies.causes.report import predicted_and_gained

PICTURE = Path(__file__).resolve().parent / "media" / "causes.svg"


def main(folder: str) -> None:
    with existing_store(Path(folder)) as store:
        chart = predicted_and_gained(
            read_results(store, store.manifest().cells).where(part="tasks")
        )
    svg, _ = draw(chart, chart.names)
    PICTURE.write_bytes(svg)


if __name__ == "__main__":
    main(*sys.argv[1:])

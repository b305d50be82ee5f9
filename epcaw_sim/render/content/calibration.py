"""The points of the reliability diagram, and the error of beliefs so far."""

from typing import NamedTuple

from epcaw_sim.render import theme
from epcaw_sim.render.content.headings import Marked
from epcaw_sim.render.scene import Scene

RELIABILITY_KEYS = (Marked("stock", "disc", theme.BELIEF), Marked("plans", "hollow", theme.TEXT))
_ERRORS = (Marked("Brier", "disc", theme.BELIEF), Marked("gap", "posterior", theme.POSTERIOR))


class BinPoint(NamedTuple):
    series: int  # an index into RELIABILITY_KEYS
    confidence: float
    accuracy: float
    size: int  # pixels


class CalibrationSoFar(NamedTuple):
    note: str
    points: tuple[BinPoint, ...]  # an empty bin has none
    errors: tuple[Marked, ...]


def calibration_so_far(scene: Scene) -> CalibrationSoFar:
    points = []
    for series, bins in enumerate(scene.frame.bins):
        total = float(bins["count"].sum())
        for count, *sums in bins[bins["count"] > 0].tolist():
            stated, correct = (round(min(1, each / count), 3) for each in sums)
            points.append(BinPoint(series, stated, correct, 5 + round(7 * (count / total) ** 0.5)))
    now = zip(_ERRORS, scene.event_index.frame_store.errors[scene.step], strict=True)
    errors = (key._replace(words=f"{key.words} {error:.2f}") for key, error in now)
    return CalibrationSoFar(f"{scene.source} beliefs", tuple(points), tuple(errors))

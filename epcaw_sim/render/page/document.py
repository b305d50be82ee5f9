"""Puts a page together: its data, its style and its script, with nothing to fetch."""

import base64
import hashlib
import html
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from rich.console import Console
from rich.progress import track

from epcaw_sim import __version__
from epcaw_sim.core.floor import Terrain
from epcaw_sim.files.formats import PAGE
from epcaw_sim.files.writing import replacing
from epcaw_sim.render import theme
from epcaw_sim.render.content.calibration import RELIABILITY_KEYS
from epcaw_sim.render.content.calls import NO_CALL
from epcaw_sim.render.content.council import NO_VOTE
from epcaw_sim.render.content.headings import titles
from epcaw_sim.render.page.episode import EpisodeData
from epcaw_sim.render.page.limits import MOST_PACKED, PageTooLarge, check_size
from epcaw_sim.render.page.storage import plain
from epcaw_sim.render.scene import NOTABLE, SPEEDS, first_speed
from epcaw_sim.render.sentences import printable
from epcaw_sim.render.shapes import ICONS, strokes_of
from epcaw_sim.replay.frame_store import FrameStore

# They share one scope, so a file comes after those whose constants it needs as it loads.
_SCRIPTS = (
    "data paint player viewport ground labels map panels charts transcript timeline pane controls "
    "main"
)
_STYLES = ("controls", "panels", "layout")
_FRAME_HEIGHT = 810  # pixels, in a notebook


@dataclass(frozen=True)
class Framing:
    """What a page says around its episodes. With no title, it names their teams and seed."""

    title: str = ""
    subtitle: str = ""
    captions: Sequence[str] = ("", "")
    holds: Mapping[int, float] = field(default_factory=dict)  # seconds to linger at a step
    step: int | None = None  # at which it opens
    remark: str = ""


@dataclass(frozen=True)
class Page:
    """A replay that a browser plays. It shows itself in a notebook."""

    html: str = field(repr=False)
    steps: range

    def save(self, path: str | Path) -> None:
        """It replaces only another such page, or an empty file."""
        with replacing(Path(path), PAGE) as draft:
            draft.write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        return self.frame

    @property
    def frame(self) -> str:
        """In a frame of its own, its keys, names and style can't disturb anything else."""
        return (
            f'<iframe title="epcaw-sim replay" sandbox="allow-scripts" allow="fullscreen" '
            f'style="width:100%;height:{_FRAME_HEIGHT}px;border:0;border-radius:8px" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def make_page(
    frame_stores: Sequence[FrameStore], steps: range, framing: Framing, share: float = 1.0
) -> Page:
    """Raises PageTooLarge past a `share` of the limits."""
    headers = [frame_store.header for frame_store in frame_stores]
    title, subtitle = titles(headers)
    check_size(headers, (e for each in frame_stores for e in each.events), steps, share)
    whole, subtitle = max(header.steps for header in headers), framing.subtitle or subtitle
    if len(steps) <= whole:
        subtitle += f" · only steps {steps.start} to {steps[-1]}{framing.remark}"
    episodes = zip(_episodes(frame_stores, steps, share), framing.captions, strict=False)
    data = {
        "first": steps.start,
        "last": steps[-1],
        "steps": whole,
        "opensAt": steps.start if framing.step is None else framing.step,
        "speed": first_speed(whole),
        "holds": dict(framing.holds),
        "episodes": [episode | {"caption": caption} for episode, caption in episodes],
    }
    return Page(_document(printable(framing.title or title), printable(subtitle), data), steps)


def first_part(frame_store: FrameStore, framing: Framing, share: float, advice: str) -> Page:
    """The whole episode, or as much of its beginning as fits, with `advice` on seeing more."""
    steps, end = range(len(frame_store)), len(frame_store) - 1
    while True:
        try:
            return make_page([frame_store], steps, framing, share)
        except PageTooLarge as error:
            steps = range(error.fits + 1)
            more = advice.format(steps.stop, min(end, steps.stop + error.fits))
            framing = replace(framing, remark=f"; for the next, use {more}")


def _episodes(stores: Sequence[FrameStore], steps: range, share: float) -> list[dict[str, Any]]:
    episodes, console = [EpisodeData(store, steps) for store in stores], Console(stderr=True)
    quiet = not console.is_terminal
    for offset in track(
        range(len(steps)), "Writing", console=console, transient=True, disable=quiet
    ):
        for episode in episodes:
            if offset < len(episode.steps):
                episode.add(episode.steps[offset])
        if offset and sum(episode.characters for episode in episodes) > share * MOST_PACKED:
            raise PageTooLarge(steps.start, steps[offset - 1])
    return [episode.finish() for episode in episodes]


def _document(title: str, subtitle: str, data: dict[str, Any]) -> str:
    """Users' words are in the data, as base 64, so none of them can be taken for markup."""
    colours = {name.lower(): value for name, value in vars(theme).items() if name.isupper()}
    data |= {
        "speeds": SPEEDS,
        "notable": NOTABLE,
        "colours": colours,
        "terrains": {terrain.name.lower(): terrain.value for terrain in Terrain},
        "icons": {name: plain(strokes_of(name)) for name in ICONS},
        "reliabilityKeys": plain(RELIABILITY_KEYS),
        "noVote": NO_VOTE,
        "noCall": NO_CALL,
    }
    packed = zlib.compress(json.dumps(data, separators=(",", ":"), allow_nan=False).encode())
    parts = [_source(f"script/{name}.js") for name in _SCRIPTS.split()]
    script = "\n".join(['"use strict";', *parts])
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(_source("page.html.jinja")).render(
        title=title,
        subtitle=subtitle,
        version=__version__,
        colours=colours,
        style="\n".join(_source(f"style/{name}.css") for name in _STYLES),
        data=base64.b64encode(packed).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _source(name: str) -> str:
    return files("epcaw_sim.render.page").joinpath(name).read_text(encoding="utf-8")

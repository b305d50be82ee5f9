"""All that a page says of one episode, at every step and through every robot's eyes."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import PlanEnded
from epcaw_sim.render.content import accounts, calls, cause, council, headings, marks
from epcaw_sim.render.content.calibration import calibration_so_far
from epcaw_sim.render.content.mind import robot_state
from epcaw_sim.render.event_index import EventIndex, FailureEvent
from epcaw_sim.render.page.storage import Records, RouteNodes, Track, plain
from epcaw_sim.render.routes import DrawnRoutes
from epcaw_sim.render.scene import Layer, Look, Scene
from epcaw_sim.render.sentences import sentence
from epcaw_sim.replay.frame_store import FrameStore

_EARLIER = 100  # steps before a range whose events it still lists
_SEARCHES = 4  # of routes, that are kept for each robot


class EpisodeData:
    """Give it each of its `steps` in turn, and then `finish` it. `script/types.js` has the keys."""

    def __init__(self, frame_store: FrameStore, steps: range) -> None:
        end = len(frame_store) - 1
        self.steps = range(min(steps.start, end), min(steps[-1], end) + 1)
        self._store, self._header = frame_store, frame_store.header
        self._index = EventIndex(frame_store)
        terrain = np.reshape(self._header.terrain, (self._header.height, self._header.width))
        self._routes = DrawnRoutes(terrain, _SEARCHES * self._header.robots)
        self._nodes = RouteNodes(self._routes)
        self._moments, self._eyes = Records(), Records()
        self._robots, self._chances = Track(np.int32), Track(np.uint8)
        self._accounts, self._fixtures = Track(np.int32), Track(np.int32)
        self._places: set[int] = set()
        self._details: dict[Layer, set[int]] = {layer: set() for layer in accounts.CARDS}
        self._votes: dict[int, council.VoteTable] = {}  # by the event's identity
        self._failures = [event for event in self._index.failures if event.step in self.steps]
        self._verdicts: list[dict[str, Any]] = []  # on each of the failures so far
        self._numbers = {id(event): number for number, event in enumerate(self._failures)}
        numbers = [n for n, event in enumerate(self._index.calls) if event.step in self.steps]
        self._calls = {number: place for place, number in enumerate(numbers)}

    @property
    def characters(self) -> int:
        """Of its largest parts so far."""
        return self._chances.characters + self._accounts.characters

    def add(self, step: int) -> None:
        scene, robots = Scene(self._index, Look(), step), range(self._header.robots)
        self._moments.add([self._moment(scene)])
        self._eyes.add([self._seen(scene.through(Look(robot=r))) for r in robots])
        self._robots.add(np.stack(marks.robot_looks(scene), axis=1))
        self._add_accounts(scene)
        self._verdicts += [self._failure(scene, e) for e in self._failures if e.step == step]

    def finish(self) -> dict[str, Any]:
        header, index, steps = self._header, self._index, self.steps
        kinds = [kind for kind in header.kinds if kind.cells]
        return {
            "team": header.team,
            "first": steps.start,
            "last": steps[-1],
            "width": header.width,
            "terrain": header.terrain,
            "cellZones": header.cell_zones,
            "zones": header.zones,
            "items": header.items,
            "racks": header.racks,
            "strong": header.strong,
            "fixtures": [
                {"cell": cell, "looks": plain(marks.fixture_looks(kind))}
                for kind in kinds
                for cell in kind.cells
            ],
            "questions": plain([headings.question(header, i) for i in range(len(header.items))]),
            "places": {code: accounts.place_words(header, code) for code in sorted(self._places)},
            "layers": [self._layer(layer) for layer in accounts.CARDS],
            "events": self._events(),
            "failures": self._verdicts,
            "votes": [event.step for event in index.votes if event.step in steps],
            "calls": [
                plain(calls.call_text(index.calls, number))
                | {"statements": plain(calls.statement_rows(self._store, index.calls[number]))}
                for number in self._calls
            ],
            "errors": np.round(self._store.errors[steps.start : steps.stop], 3).tolist(),
            "routes": self._nodes.finish(),
            "moments": self._moments.finish(),
            "eyes": self._eyes.finish(),
            "robots": self._robots.finish(),
            "chances": self._chances.finish(),
            "accounts": self._accounts.finish(),
            "fixtureValues": self._fixtures.finish(),
        }

    def _moment(self, scene: Scene) -> dict[str, Hashable]:
        return {
            "followed": scene.robot,
            "score": headings.score(self._header, scene.frame),
            **self._explanation(scene),
            "calibration": calibration_so_far(scene),
            "handovers": marks.handovers(scene),
            "badges": marks.badges(scene),
        }

    def _seen(self, scene: Scene) -> dict[str, Hashable]:
        vote, call, row = council.last_vote(scene), calls.shown_call(scene), scene.row
        if vote is not None and id(vote) not in self._votes:
            self._votes[id(vote)] = council.vote_table(self._index, vote)
        return {
            "item": scene.item,
            "target": scene.target,
            "dock": int(row["dock"]),
            "legs": tuple(map(self._nodes.first_of, self._routes.stages(scene))),
            "headline": headings.headline(scene),
            **self._explanation(scene),
            "vote": vote and self._votes[id(vote)],
            "call": None if call is None else self._calls.get(call),
            **robot_state(scene)._asdict(),
        }

    def _explanation(self, scene: Scene) -> dict[str, Hashable]:
        failure = cause.failure_to_explain(scene)
        return {"diagnosis": cause.diagnosis(scene), "explained": self._numbers.get(id(failure))}

    def _add_accounts(self, scene: Scene) -> None:
        """Each track has a row for every account: the layers in turn, and each robot's belief."""
        shelved = scene.facts_of(0)["record"] != NONE
        kinds = [index for index, kind in enumerate(self._header.kinds) if kind.cells]
        chances, codes, fixtures = [], [], []
        for layer in accounts.CARDS:
            stock = scene.all_chances(layer, 0)
            chances.append(stock[:, :-1] * shelved)
            codes.append(accounts.account_codes(scene, layer, stock))
            self._places.update(np.unique(codes[-1][..., 0]).tolist())
            self._details[layer].update(np.unique(codes[-1][..., 2]).tolist())
            values = [scene.all_chances(layer, kind).argmax(axis=1) for kind in kinds]
            fixtures.append(np.hstack([np.zeros((len(stock), 0), int), *values]))
        self._chances.add(np.concatenate(chances))
        self._accounts.add(np.concatenate(codes))
        self._fixtures.add(np.concatenate(fixtures))

    def _layer(self, layer: Layer) -> dict[str, Any]:
        header, codes = self._header, sorted(self._details[layer])
        rows = header.robots if layer is Layer.BELIEF else 1
        return {
            "name": layer.value,
            "colour": layer.colour,
            "certain": layer in (Layer.LEDGER, Layer.TRUTH),
            "titles": [accounts.card_title(layer, robot) for robot in range(rows)],
            "details": {code: accounts.detail_words(header, layer, code) for code in codes},
            "legend": plain(headings.legend(Scene(self._index, Look(layer), self.steps[-1]))),
        }

    def _events(self) -> list[dict[str, Any]]:
        steps = range(self.steps.start - _EARLIER, self.steps.stop)
        told = ((e.step, sentence(self._header, e)) for e in self._store.events if e.step in steps)
        return [{"step": step, **said._asdict()} for step, said in told if said]

    def _failure(self, scene: Scene, event: FailureEvent) -> dict[str, Any]:
        """A plan that was made before the first step can't be gone back to."""
        declared, failed = cause.moments(event)
        look = Look(robot=cause.robot_of(event), failure=event)
        told = self._explanation(scene.through(look))
        return {
            "step": failed,
            "declared": declared if self.steps.start <= declared < failed else None,
            "robot": look.robot,
            "item": event.verdict.item if isinstance(event, PlanEnded) else None,
            "diagnosis": plain(told["diagnosis"]),
            "explained": told["explained"],
        }

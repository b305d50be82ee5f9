"""The parts of `epcaw-plus` at work in one episode."""

import numpy as np

from epcaw_sim.core.arrays import fields
from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.core.facts import EVIDENCE, KIND_NAMES
from epcaw_sim.planning.council import Floor, Stage
from epcaw_sim.planning.discrepancies import History
from epcaw_sim.planning.navigator import Navigator
from epcaw_sim.planning.plus.asking import ask
from epcaw_sim.planning.plus.dispatch import dispatch
from epcaw_sim.planning.plus.intake import Notebooks, take_in
from epcaw_sim.planning.plus.lessons import conclusions, new_lessons, notice_changes
from epcaw_sim.planning.plus.recall import new_findings, recalls
from epcaw_sim.planning.plus.reports import new_reports, send_reports
from epcaw_sim.planning.plus.scouting import new_rounds, send_scouts
from epcaw_sim.planning.plus.settings import PlusSettings
from epcaw_sim.planning.plus.sightings import new_notes
from epcaw_sim.planning.plus.trust import BELIEVED, new_trust

_REFLECT = (0.3, 1.5)  # trips between two revisions of the robots' models: at first, and later
_PARTS = fields(report="?", surprise="f8", once="?", audit="?", trust="?")


class Crew:
    def __init__(
        self, settings: PlusSettings, floor: Floor, navigator: Navigator, history: History
    ) -> None:
        self._settings, self._floor, self._history = settings, floor, history
        self._drivers = navigator.drivers
        site, robots = floor.views._site, len(navigator.drivers)
        self.books = Notebooks(
            last=new_notes(site, robots),
            expected=floor.views._knowledge.beliefs.copy(),
            trust=new_trust(robots),
            findings=new_findings(robots, site.rules.zones),
            lessons=new_lessons(site, history),
            reports=new_reports(site, robots),
            scanned=navigator.scanned,
            records=floor.views._knowledge.ledger.copy(),
        )
        chosen = tuple(getattr(settings, name) for name in _PARTS.names or ())
        self._parts, self._scratch = np.array([chosen], _PARTS)[0], np.zeros(1, EVIDENCE)[0]
        self._rounds = new_rounds(site, robots)
        self._believed = np.ones((robots, robots), np.bool_)
        self._reflect_at = 0
        if settings.dispatch:
            floor.amend = dispatch

    def take_stock(self) -> dict[int, BeliefModel]:
        """Learn from the last step's evidence and messages, and report. Returns changed models."""
        views, books, settings = self._floor.views, self.books, self._settings
        site, known = views._site, views._knowledge
        messages, heard = views.radio._carrier.inbox()
        take_in(site, known, books, self._parts, messages, heard, views.evidence, self._scratch)
        books.expected[:] = known.beliefs
        if self._floor.outsiders:
            books.reports.surprise[list(self._floor.outsiders)] = 0
        send_reports(books.reports, views.radio)

        before, self._believed = self._believed, books.trust > BELIEVED
        if (settings.change and notice_changes(books.lessons)) or views.step >= self._reflect_at:
            soonest, latest = (trips * site.rules.trip for trips in _REFLECT)
            self._reflect_at = views.step + int(min(max(soonest, views.step), latest)) + 1
            return self._models()
        changed = np.flatnonzero((before != self._believed).any(axis=1)).tolist()
        return {robot: BeliefModel(ignored=self._ignored(robot)) for robot in changed}

    def consult(self, chair: int, delegates: bool) -> Stage[None]:
        if self._settings.ask:
            yield from ask(self._floor, chair, delegates, self._believed)

    def send_scouts(self) -> None:
        if self._settings.scout:
            floor, views = self._floor, self._floor.views
            state = (
                floor.routes,
                self._rounds,
                self._believed,
                floor.commitments.free,
                self._drivers,
            )
            send_scouts(views._site, views._knowledge, *state, views.step)

    def _models(self) -> dict[int, BeliefModel]:
        settings, site = self._settings, self._floor.views._site
        learned = {KIND_NAMES[k]: found for k, found in conclusions(site, self._history).items()}
        drifts = {name: drift.tolist() for name, (drift, _) in learned.items() if settings.drift}
        errors = {name: error.tolist() for name, (_, error) in learned.items() if settings.ledger}
        recall = recalls(self.books.findings).tolist()
        return {
            robot: BeliefModel(
                drift={name: rows[robot] for name, rows in drifts.items()},
                record_error={name: rows[robot] for name, rows in errors.items()},
                recall=recall[robot] if settings.recall else None,
                ignored=self._ignored(robot),
            )
            for robot in range(len(self._believed))
        }

    def _ignored(self, robot: int) -> list[int]:
        return np.flatnonzero(~self._believed[robot]).tolist()

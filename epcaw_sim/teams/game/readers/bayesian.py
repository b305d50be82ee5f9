"""An agent that works out the exact chances from its text, and asks when it is unsure."""

import json
import re
from collections import defaultdict

from epcaw_sim.core.arrays import Array
from epcaw_sim.teams.game.readers.page import TurnText
from epcaw_sim.teams.game.turn import Turn
from epcaw_sim.teams.text.inference import RatedClue, infer
from epcaw_sim.teams.text.sentences import QUOTED, own_clauses
from epcaw_sim.teams.text.speech import LONGEST_MESSAGE

_SURE_ENOUGH = 0.8  # of a fetch, to ask no peer
_WORTH_A_QUESTION = 0.6  # below this it asks the supervisor
_HOPELESS = 0.05
_MOST_REPLIES = 4  # in a turn, which leaves it calls to decide with
_MOST_CLAUSES = 3  # on one item
_REPORT = re.compile(rf'({QUOTED}): ((?:{QUOTED}(?!:)|[^"])*)')  # an item, and what is said of it


class BayesianReader:
    def reset(self, seed: int) -> None:
        self._reported: dict[str, set[tuple[int, str, int]]] = defaultdict(set)  # by item
        self._asked_peers: set[int] = set()  # orders
        self._told: set[tuple[int, str]] = set()

    def play(self, turn: Turn) -> None:
        page, self._replies = TurnText(turn.text), 0
        self._converse(turn, page)
        if page.asks:
            places = [*page.zones, "missing"]
            for item in page.items:
                chances = self._chances(page, item, page.step).clip(0, 1).tolist()
                turn.call("answer", item=item, chances=dict(zip(places, chances, strict=True)))
        elif page.decides:
            self._decide(turn, page)

    def _decide(self, turn: Turn, page: TurnText) -> None:
        lifter = next((r for r, peer in page.peers.items() if peer.free and peer.strong), None)
        items = [i for i in page.items if i not in page.reserved]
        items = [i for i in items if i not in page.too_heavy or lifter is not None]
        left = page.deadline - page.step
        in_time = {zone: trip for zone, trip in page.trips.items() if trip[1] <= left}
        options = {
            (item, zone): (self._chances(page, item, page.step + there)[zone], -whole)
            for item in items
            for zone, (there, whole) in in_time.items()
        }
        if not options:
            turn.call("wait" if in_time or not page.items else "refuse")
            return
        item, zone = max(options, key=options.__getitem__)
        chance, spare = options[item, zone][0], left - in_time[zone][1]
        if page.ambiguous and self._ask_supervisor(turn, page, "order", spare):
            return
        if chance < _SURE_ENOUGH and self._ask_peers(turn, page, spare):
            return
        likeliest = min(items, key=lambda each: self._chances(page, each, page.step)[-1])
        if _HOPELESS <= chance < _WORTH_A_QUESTION and self._ask_supervisor(
            turn, page, likeliest, spare
        ):
            return
        stated = min(1.0, float(self._chances(page, item, page.step)[zone]))
        plan = {"item": item, "zone": page.zones[zone], "probability": stated}
        if chance < _HOPELESS:
            turn.call("refuse")
        elif item in page.too_heavy:
            turn.call("hand_over", robot=lifter, **plan)
        else:
            turn.call("fetch", **plan)

    def _ask_supervisor(self, turn: Turn, page: TurnText, about: str, spare: int) -> bool:
        if page.questions_left and page.answer_delay <= spare:
            turn.call("ask_supervisor", about=about)
        return turn.done

    def _ask_peers(self, turn: Turn, page: TurnText, spare: int) -> bool:
        patience = 2 * page.radio_delay + 1
        if page.peers and page.order not in self._asked_peers and patience <= spare:
            self._asked_peers.add(page.order)
            if turn.call("say", text=f"What do you know of {json.dumps(page.product)}?") == "Sent.":
                turn.call("wait", steps=patience)
        return turn.done

    def _converse(self, turn: Turn, page: TurnText) -> None:
        """It takes in reports. Anything else is a question on what it names, or on its order."""
        for sender, text in page.new_messages:
            reports = {_unquoted(name): page.readings(said) for name, said in _REPORT.findall(text)}
            for name, readings in reports.items():
                self._reported[name].update(readings)
            about = next(map(_unquoted, re.findall(QUOTED, text)), page.peers[sender].product)
            if about is not None and not any(reports.values()) and self._replies < _MOST_REPLIES:
                self._replies += 1
                self._report(turn, sender, about)

    def _report(self, turn: Turn, to: int, about: str) -> None:
        """What it has sensed itself, sightings first, as far as one message goes."""
        lines = re.findall(rf"^- ({QUOTED}): (.*)", turn.call("recall", about=about), re.MULTILINE)
        known = {name: list(own_clauses(said))[:_MOST_CLAUSES] for name, said in lines}
        text = ""
        for name, clauses in sorted(known.items(), key=lambda each: "I saw" not in str(each[1])):
            sentence = f"{name}: {'; '.join(clauses)}. "
            if clauses and len(text + sentence) <= LONGEST_MESSAGE:
                text += sentence
        if text and (to, text) not in self._told:
            self._told.add((to, text))
            turn.call("say", text=text, to=to)

    def _chances(self, page: TurnText, item: str, step: int) -> Array:
        rates, own = page.rates, page.items[item]
        # A report from before its own first reading may be of an item that has since been replaced.
        heard = [
            reading for reading in self._reported[item] if own[0][0] <= reading[0] <= page.step
        ]
        clues = []
        for then, kind, place in sorted([*own, *sorted(heard)], key=lambda reading: reading[0]):
            rate = {"counted": rates.record_error, "tipped": rates.tip_accuracy}
            clues.append(RatedClue(then, kind, place, rate.get(kind, rates.recall[place])))
        return infer(rates.prior, rates.hazard, clues, step)


def _unquoted(name: str) -> str:
    try:
        return json.loads(name)
    except ValueError:  # another agent wrote it
        return name[1:-1]

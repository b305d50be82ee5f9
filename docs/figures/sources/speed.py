"""The sources of findings/speed.md. Those named `speed_` measure time, and need an idle machine."""

from collections.abc import Mapping

from benchmarks.rows import Figure, Table, figure
from docs.figures.benchmark import benchmark
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable

_LARGE_MAP = "warehouse_large.map"


def times(ratio: Figure) -> str:
    """Such as `30.5× (25.2 to 37.9)`. That range is of rounds, and is no confidence interval."""
    return figure(ratio, "×")


def timings(rows: Table, heading: str, columns: Mapping[str, str]) -> TextTable:
    """`columns` gives each one's heading. A figure with a range is a ratio."""

    def cell(found: Figure | None) -> str:
        if found is None:
            return ""
        return times(found) if isinstance(found, Estimate) else figure(found)

    body = [[label, *(cell(row.get(key)) for key in columns)] for label, row in rows.items()]
    return TextTable("", [heading, *columns.values()], body)


def beside_peers(rows: Table, heading: str) -> TextTable:
    peers = {"rware": "rware", "pogema": "pogema", "jumanji": "Jumanji"}
    columns = {key: f"Speed relative to {name}" for key, name in peers.items()}
    named = {peers.get(label, label): row for label, row in rows.items()}
    return timings(named, heading, {"microseconds": "Time a step (µs)", **columns})


def speed_targets(peers: Mapping[str, Table], teams: Table, cold: Table) -> TextTable:
    few, many = peers["robots_16"], peers["robots_64"]
    least = [
        ("PettingZoo against rware, 16 robots", few["PettingZoo"]["rware"], 30),
        ("PettingZoo against pogema, 16 robots", few["PettingZoo"]["pogema"], 3),
        ("`vector_env` against rware, 16 robots", few["`vector_env`"]["rware"], 100),
        ("`vector_env` against Jumanji, 16 robots", few["`vector_env`"]["jumanji"], 5),
        ("`vector_env` against Jumanji, 64 robots", many["`vector_env`"]["jumanji"], 1),
    ]
    most = [
        ("`plans` control", teams["`plans` control in `vector_env`, 16 robots"], 0.5),
        ("`epcaw` with 16 robots", teams["`epcaw`, 16 robots"], 0.5),
        ("`epcaw` with 80 robots", teams["`epcaw`, 80 robots"], 0.25),
        ("The first `epcaw run`", cold["`epcaw run`"], 0.5),
    ]
    rows = [
        [label, f"At least {target}× the speed", _verdict(ratio, target, ratio.value >= target)]
        for label, ratio, target in least
    ]
    for label, row, share in most:
        ratio = row["over_released"]
        verdict = _verdict(ratio, share, ratio.value <= share)
        rows.append([f"{label} against version 0.1.0", f"At most {share}× the time", verdict])
    return TextTable("", ["Comparison", "Our target", "Result"], rows, text_columns=3)


def _verdict(ratio: Estimate, target: float, met: bool) -> str:
    if ratio.low <= target <= ratio.high:
        return "Met, but within the noise" if met else "Not met, but within the noise"
    return "Met" if met else "Not met"


SOURCES = [
    *(
        benchmark(f"speed_{part}", f"speed --only {part}")
        for part in ("peers", "teams", "growth", "batches", "compiling")
    ),
    benchmark("speed_torchrl", "torchrl_speed"),
    benchmark("speed_jobs", "scaling --only jobs"),
    benchmark("speed_overlap", "overlap"),
    benchmark("speed_viewer", "viewer"),
    benchmark("speed_page", "page"),
    benchmark("speed_large_page", f"page {_LARGE_MAP} --robots 100", [_LARGE_MAP]),
    benchmark("eval_memory", "scaling --only memory"),
]
FUNCTIONS = [figure, times, timings, beside_peers, speed_targets]

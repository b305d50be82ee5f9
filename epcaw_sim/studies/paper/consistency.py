"""The map: where does choosing the most consistent plan beat choosing by the mean score?"""

from itertools import product

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import resampling
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.design import MAP, REGIMES, RULE, RULES, SHARING

_EVIDENCE = {False: "not shared", True: "shared"}
# Written down from seeds 0 to 39, before any from 1000 up was played: in this regime, with or
# without shared evidence, the first rule beats the second.
_CLAIMS = (
    ("specialists", False, "variance", "mean"),
    ("specialists", True, "variance", "mean"),
    ("uneven zones", False, "variance", "mean"),
    ("uneven zones", False, "ips", "mean"),
    ("uneven zones", False, "pooling", "variance"),
    ("a quarter lie", False, "ips", "variance"),
)
_TEXT = (
    "A council of eight with no learning, on logistics; the uneven zones are those of audit. "
    "variance is the published description of EPC-AW's selection, and ips the rule in its authors' "
    "code. Evidence is shared when the witness is on. With so many comparisons a few will look "
    "significant by chance, so only the claims that were made beforehand count as findings."
)

Samples = dict[tuple[str, bool, str], Sample]  # by regime, sharing and rule


def map_chapter(results: Results) -> Chapter:
    cells = Results(r for r in results if r.cell.part.startswith(MAP))
    samples = {
        (r.cell.part.removeprefix(MAP), r.cell.varied[SHARING], r.cell.varied[RULE]): r.sample
        for r in cells
    }
    note = (
        f"{cells[0].sample.episodes} paired seeds; differences are in points. {resampling(cells)}"
    )
    items = _claims(samples, note), _chart(cells, samples), _table(samples, note)
    return Chapter("Where consistency helps", _TEXT, items)


def _table(samples: Samples, note: str) -> TextTable:
    rows = []
    for regime, shared in product(REGIMES, _EVIDENCE):
        mean, *others = (samples[regime, shared, rule] for rule in RULES)
        leads = [m.SUCCESS.text(m.SUCCESS.gain([each], [mean]), signed=True) for each in others]
        rows.append([regime, _EVIDENCE[shared], m.SUCCESS.value_text(mean), *leads])
    header = ["Regime", "Evidence", "Success by mean (%)", *(f"{r} − mean" for r in RULES[1:])]
    return TextTable("The map", header, rows, note, text_columns=2)


def _claims(samples: Samples, note: str) -> TextTable:
    rows = []
    for regime, shared, better, worse in _CLAIMS:
        pair = [samples[regime, shared, better]], [samples[regime, shared, worse]]
        lead = m.SUCCESS.gain_text(*pair)
        confirmed = m.SUCCESS.gain(*pair).low > 0 and "inconclusive" not in lead
        claim = f"{better} beats {worse}"
        rows.append([claim, regime, _EVIDENCE[shared], lead, "yes" if confirmed else "no"])
    header = ["Claim", "Regime", "Evidence", "Lead", "Confirmed"]
    return TextTable("Claims made from the tuning seeds", header, rows, note, text_columns=3)


def _chart(cells: Results, samples: Samples) -> Chart:
    def lead(regime: str, shared: bool, rule: str) -> Point:
        found = m.SUCCESS.gain([samples[regime, shared, rule]], [samples[regime, shared, "mean"]])
        return Point(regime, m.SUCCESS.shown(found))

    panels = [
        Panel(
            f"Evidence {words}",
            [Series(rule, [lead(each, shared, rule) for each in REGIMES]) for rule in RULES[1:]],
            zero=True,
        )
        for shared, words in _EVIDENCE.items()
    ]
    caption = "Differences on the same seeds, with 95% intervals."
    named = "map", "Each selection rule against the mean", caption
    return figures.chart_of(
        cells, *named, "groups", "Regime", "Lead over the mean (points)", panels
    )

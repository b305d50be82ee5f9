"""Tables give a team only its own figures, and pool them over all that they are means of."""

import re

import numpy as np
import pandas as pd
import pytest
from contestants import Doubter, Wanderer
from scipy import stats

import epcaw_sim
from tests.support import finish, started

WORLD = {"steps": 120, "stock.drift": 8, "stock.record_error": 0.6, "orders.rate": 3}
SEEDS = 5


class Reticent(Doubter):
    """States a belief about its first item alone."""

    def beliefs(self):
        stated = super().beliefs()
        stated["stock"][1:] = np.nan
        return stated


class Chooser(Wanderer):
    control = "plans"


class SureChooser(Chooser):
    def confidence(self):
        return 1.0


@pytest.fixture(scope="module")
def evaluation():
    teams = ["solo", "gossip", Wanderer, Doubter, Reticent, Chooser, SureChooser]
    return epcaw_sim.evaluate(
        "tiny", teams=teams, episodes=SEEDS, seed=0, overrides=WORLD, progress=False
    )


def printed(evaluation, title):
    """The table's cells, by team and heading."""
    table = re.search(rf"^{title}\n\n(.*?)\n\n", str(evaluation), re.DOTALL | re.MULTILINE)[1]
    header, _, *rows = (re.split(r" *\| *", line)[1:-1] for line in table.splitlines())
    return pd.DataFrame(rows, columns=header).set_index("Team")


def estimates(evaluation, team):
    return pd.DataFrame(evaluation.summary).query("team == @team").set_index("metric")


def episodes(evaluation, team):
    return pd.DataFrame(evaluation.episodes()).query("team == @team")


def test_the_brier_split_stands_beside_success(evaluation):
    shown = printed(evaluation, "Success and the Brier split").loc["solo"].drop("Scenario")
    fields = ["brier", "posterior_brier", "missing_information", "own_gap", "brier_remainder"]
    means = episodes(evaluation, "solo")[["success", *fields]].mean()
    success, *split, _ = (float(text.split()[0]) for text in shown)
    assert success == pytest.approx(100 * means.success, abs=0.051)
    assert split == pytest.approx(list(means[fields]), abs=0.00051)
    assert list(estimates(evaluation, "solo").value[fields]) == pytest.approx(list(means[fields]))


def test_the_filters_beliefs_are_not_shown_as_those_of_a_policy(evaluation):
    split = printed(evaluation, "Success and the Brier split")
    for column in (split["Belief Brier"], split["Own gap"]):
        silent = set(column.index[column == "not stated"])
        assert silent == {"Wanderer", "Reticent", "Chooser", "SureChooser"}
    assert (
        split["Stated (%)"]["Doubter"] == "100" and 0 < int(split["Stated (%)"]["Reticent"]) < 100
    )
    fixed = printed(evaluation, "Fixed questions")["Fixed Brier"]
    assert set(fixed.index[fixed == "not stated"]) == {"Wanderer", "Chooser", "SureChooser"}


def test_the_planners_probabilities_are_not_shown_as_those_of_a_policy(evaluation):
    assert episodes(evaluation, "Chooser").overconfidence.notna().any()
    shown = printed(evaluation, "Success").Overconfidence
    assert shown["Chooser"] == "not stated"
    expected = episodes(evaluation, "SureChooser").overconfidence.mean()
    assert float(shown["SureChooser"]) == pytest.approx(expected, abs=0.00051)
    assert printed(evaluation, "Misjudged plans")["Recurrent (%)"]["Chooser"] == "not stated"


def test_summary_csv_marks_each_figure_that_is_the_filters(evaluation):
    marked = estimates(evaluation, "Wanderer").query("caveat != ''").index
    assert {"brier", "gap", "ece", "pooled_ece", "own_gap", "fixed_brier"} <= set(marked)
    assert not {"success", "posterior_brier", "stated_share"} & set(marked)
    for team in ("solo", "Doubter"):
        assert not estimates(evaluation, team).caveat.any()


def test_no_figure_draws_the_filters_beliefs_for_a_policy(evaluate, undrawn):
    evaluation = evaluate([Wanderer, "solo"], episodes=2)
    for name in ("brier-split", "belief-reliability", "brier-over-time", "gap-over-time"):
        drawn = pd.DataFrame(undrawn[name].rows()).dropna(subset="value")
        assert "solo" in {*drawn.series, *drawn.x} and "Wanderer" not in {*drawn.series, *drawn.x}
    assert "the baseline's" in estimates(evaluation, "solo").caveat["brier"]
    for text in (str(evaluation), evaluation.report.read_text("utf-8")):
        assert "inconclusive: too few seeds" in text and "not stated" in text


def test_counts_and_means_are_pooled_over_what_they_count(evaluation):
    rows, found = episodes(evaluation, "solo"), estimates(evaluation, "solo").value
    sums = rows.sum(numeric_only=True)
    assert sums.masked_plans and rows.fixed_questions.nunique() > 1
    expected = {
        "fixed_brier": np.average(rows.fixed_brier, weights=rows.fixed_questions),
        "miscalibrated_plans_share": sums.miscalibrated_plans / sums.plans,
        "masked_plans_share": sums.masked_plans / sums.miscalibrated_plans,
        "recurrent_plans_share": sums.recurrent_plans / sums.plans,
        "honest_searches_per_order": sums.honest_searches / sums.orders,
        "confident_failures_per_order": sums.confident_failures / sums.orders,
        "epistemic_peer_per_order": sums.epistemic_peer / sums.orders,
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)


def test_a_loss_weighs_every_orders_first_plan_alike(evaluation):
    counts = []
    for seed in range(SEEDS):
        _, verdicts = finish(simulation := started("tiny", seed, **WORLD), "solo")
        under_way = {plan.order for plan in simulation.state.tracker.plans[0] if plan.active}
        counts.append(len({verdict.order for verdict in verdicts} | under_way))
    luck, found = episodes(evaluation, "solo").lost_to_luck, estimates(evaluation, "solo").value
    assert found["lost_to_luck"] == pytest.approx(np.average(luck, weights=counts))
    assert found["lost_to_luck"] != pytest.approx(luck.mean())


def test_bits_sent_come_with_bits_received_and_free_handovers(evaluation):
    fields = ["bits", "bits_received", "handovers"]
    means = episodes(evaluation, "gossip")[fields].mean() / [1000, 1000, 1]
    shown = printed(evaluation, "Radio").loc["gossip"].iloc[-3:].astype(float)
    assert list(shown) == pytest.approx(list(means), abs=0.051)


def test_the_own_gap_has_a_paired_interval(evaluation):
    found = estimates(evaluation, "gossip").loc["own_gap"]
    paired = stats.ttest_rel(*(episodes(evaluation, team).own_gap for team in ("gossip", "solo")))
    assert (found.gain_low, found.gain_high) == pytest.approx(paired.confidence_interval())

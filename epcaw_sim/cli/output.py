"""How results are printed. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from rich.console import Console
from rich.table import Table

T = TypeVar("T")

_ROWS = {
    "success": "{success}  ({on_time} of {orders} orders on time)",
    "wrong records": "{wrong_records}",
    "beliefs": "Brier {brier}, ECE {ece}  ({whose})",
    "  made up of": "{posterior_brier} irreducible, {missing_information} missing information, "
    "{own_gap} own gap",
    "fixed questions": "Brier {fixed_brier}, own gap {fixed_own_gap}  ({answerer})",
    "plans": "{plans}, of which {miscalibrated_plans} miscalibrated; "
    "overconfidence {overconfidence}",
    "  worth lost to": "{lost_to_misjudgement} misjudgement, "
    "{lost_to_missing_information} missing information, {lost_to_luck} luck",
    "failed plans": "{failed_epistemic} epistemic, {failed_execution} execution, "
    "{failed_communication} communication, {failed_coordination} coordination",
    "  failed on": "{epistemic_outdated} outdated information, "
    "{epistemic_resources} resources, {epistemic_time} time",
    "  due to": "{due_to_overconfidence} overconfidence, "
    "{due_to_missing_information} missing information, {due_to_bad_luck} bad luck",
    "  among them": "{confident_failures} confident failures, {honest_searches} honest searches",
    "radio": "{bits} bits sent, {bits_received} received; {handovers} handovers",
}
_RARER = {"epistemic_identity": "identity", "epistemic_peer": "skill"}
_MODEL_ROWS = {
    "statements": "{statements}: Brier {statement_brier}, own gap {statement_own_gap}, "
    "excess over the posterior {statement_excess}",
    "model": "{model_calls} calls, {prompt_tokens} + {reply_tokens} tokens, "
    "{invalid_replies} invalid replies, {capped_calls} capped",
}
# Rows that are shown only if their field is not 0.
_IF_ANY = {
    "wasted steps": ("wasted_steps", "{wasted_steps}, on orders that could no longer be filled"),
    "false completions": ("false_completions", "{false_completions} loads rejected at a dock"),
    "refusals": ("refusals", "{right_refusals} right, {wrong_refusals} wrong"),
    "questions": ("questions", "{questions} to the supervisor"),
    "regret": ("regret", "{regret}, over the handovers"),
}


def print_rows(rows: Iterable[tuple[str, ...]], title: str | None = None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    table = Table.grid(padding=(0, 2), pad_edge=True)
    for row in rows:
        table.add_row(*row)
    if title:
        console.print(title, style="bold")
    console.print(table)


def tracked(work: Iterable[T], noun: str, total: int) -> Iterable[T]:
    """With a bar of progress, if standard error is a terminal."""
    from rich.progress import track

    console = Console(stderr=True)
    return track(work, noun, total, console=console, disable=not console.is_terminal)


def print_summary(summary: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    shown = {
        key: "n/a" if value is None else f"{value:z.3f}" if isinstance(value, float) else str(value)
        for key, value in summary.items()
    }
    if not summary["orders"]:
        shown["success"] = "n/a"
    shown["whose"], shown["answerer"] = _whose_beliefs(summary), _whose_answers(summary)
    failed_on = _ROWS["  failed on"] + "".join(
        f", {{{field}}} {name}" for field, name in _RARER.items() if summary[field]
    )
    rows = _ROWS | {"  failed on": failed_on}
    rows |= {name: row for name, (field, row) in _IF_ANY.items() if summary.get(field)}
    if summary["model_calls"] or summary["capped_calls"]:
        rows |= _MODEL_ROWS
    title = "{team} on {scenario}, seed {seed}, {steps} steps"
    print_rows(((name, row.format(**shown)) for name, row in rows.items()), title.format(**shown))


def _whose_beliefs(summary: Mapping[str, Any]) -> str:
    share = summary["stated_share"]
    if share in (0, 1):
        return "stated" if share else "the built-in filter's"
    return f"{share:.0%} stated, and the rest the built-in filter's"


def _whose_answers(summary: Mapping[str, Any]) -> str:
    if summary["fixed_source"] != "stated":
        return "the built-in filter's"
    return f"{summary['fixed_answered'] or 0:.0%} answered"

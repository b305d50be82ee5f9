"""How results are printed. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console
from rich.table import Table

# Rows that are shown only if their field is not 0.
_IF_ANY = {
    "wasted steps": ("wasted_steps", "{wasted_steps}, on orders that could no longer be filled"),
    "false completions": ("false_completions", "{false_completions} loads rejected at a dock"),
    "refusals": ("refusals", "{right_refusals} right, {wrong_refusals} wrong"),
    "questions": ("questions", "{questions} to the supervisor"),
    "handovers": ("handovers", "{handovers}, regret {regret}"),
}


def print_rows(rows: Iterable[tuple[str, ...]], title: str | None = None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    table = Table.grid(padding=(0, 2), pad_edge=True)
    for row in rows:
        table.add_row(*row)
    if title:
        console.print(title, style="bold")
    console.print(table)


def print_summary(summary: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    shown = {
        key: "n/a" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
        for key, value in summary.items()
    }
    if not summary["orders"]:
        shown["success"] = "n/a"
    title = "{team} on {scenario}, seed {seed}, {steps} steps"
    rows = {
        "success": "{success}  ({on_time} of {orders} orders on time)",
        "wrong records": "{wrong_records}",
        "beliefs": "Brier {brier}, gap {gap}, ECE {ece}  ({belief_source})",
        "plans": "{plans}, overconfidence {overconfidence}",
        "failed plans": "{failed_epistemic} epistemic, {failed_execution} execution, "
        "{failed_communication} communication, {failed_coordination} coordination",
        "  failed on": "{epistemic_outdated} outdated information, "
        "{epistemic_resources} resources, {epistemic_time} time",
        "  due to": "{due_to_overconfidence} overconfidence, "
        "{due_to_missing_information} missing information, {due_to_bad_luck} bad luck",
        "radio": "{bits} bits",
    }
    if summary.get("epistemic_identity"):
        rows["  failed on"] += ", {epistemic_identity} identity"
    rows |= {name: row for name, (field, row) in _IF_ANY.items() if summary.get(field)}
    if summary.get("model_calls") or summary.get("capped_calls"):
        rows |= {
            "statements": "{statements}: Brier {statement_brier}, gap {statement_gap}, "
            "excess over the posterior {statement_excess}",
            "model": "{model_calls} calls, {prompt_tokens} + {reply_tokens} tokens, "
            "{invalid_replies} invalid replies, {capped_calls} capped",
        }
    print_rows(((name, row.format(**shown)) for name, row in rows.items()), title.format(**shown))

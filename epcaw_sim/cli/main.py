"""The command and its subcommands. Each imports what it needs only when it runs."""

import io
import sys
import warnings
from typing import Any

import typer

from epcaw_sim.cli.bench import bench
from epcaw_sim.cli.calibrate import calibrate
from epcaw_sim.cli.check import check, list_shipped
from epcaw_sim.cli.compile import compile_everything
from epcaw_sim.cli.completion import complete_names
from epcaw_sim.cli.evaluate import evaluate
from epcaw_sim.cli.exam import ask, grade, questions
from epcaw_sim.cli.mcp import mcp
from epcaw_sim.cli.replay import replay
from epcaw_sim.cli.report import report
from epcaw_sim.cli.run import run
from epcaw_sim.cli.standard_output import checking_output
from epcaw_sim.cli.study import study
from epcaw_sim.cli.train import train
from epcaw_sim.cli.watch import tour, watch
from epcaw_sim.errors import InputError, InputWarning, WriteError
from epcaw_sim.files.writing import guarding_inputs

app = typer.Typer(
    help="A warehouse whose records go stale: do agents know what they don't know?",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(tour)
app.command("list")(list_shipped)
app.command()(check)
app.command()(run)
app.command()(watch)
app.command()(replay)
app.command("eval")(evaluate)
app.command()(bench)
app.command()(train)
app.command()(calibrate)
app.command()(study)
app.command()(report)
app.command()(mcp)
app.command()(questions)
app.command()(ask)
app.command()(grade)
app.command("compile")(compile_everything)
complete_names(app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a user's name
        sys.stdout.reconfigure(errors="backslashreplace")
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *rest: Any, **named: Any) -> None:
        if category is InputWarning:
            print(f"epcaw: {message}", file=sys.stderr)
        else:
            usual(message, category, *rest, **named)

    warnings.showwarning = show
    try:
        with guarding_inputs(), checking_output():
            app(prog_name="epcaw")
    except (WriteError, ConnectionError) as error:
        print(f"epcaw: {error}", file=sys.stderr)
        sys.exit(1)
    except InputError as error:
        print(f"epcaw: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("epcaw: Out of memory. Use fewer robots, items, zones or jobs.", file=sys.stderr)
        sys.exit(1)
    finally:
        warnings.showwarning = usual

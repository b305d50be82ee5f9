"""`epcaw mcp`"""

import json
import sys

from epcaw_sim.cli.model_options import RatesOption, ShownRates
from epcaw_sim.cli.options import Assignments, LogFile, ScenarioName, Seed
from epcaw_sim.extras import require_extra


def mcp(
    scenario: ScenarioName = "stale-records",
    seed: Seed = 0,
    rates: RatesOption = ShownRates.stated,
    assignments: Assignments = None,
    log: LogFile = None,
) -> None:
    """Serve one text game to an MCP client, over standard input and output."""
    require_extra("mcp", "An MCP server")
    from epcaw_sim.adapters.conversation import Conversation, order_holders
    from epcaw_sim.adapters.mcp_server import server_for
    from epcaw_sim.episodes.game import text_game
    from epcaw_sim.files.settings import parse_assignments

    keys = parse_assignments(assignments or ())
    game = text_game(scenario, seed, rates.value, keys, log, robots=order_holders(scenario, keys))
    server_for(Conversation(game)).run("stdio")
    print(json.dumps(game.summary()), file=sys.stderr)  # standard output is the client's

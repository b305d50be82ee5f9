"""One game as an MCP server."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer

from epcaw_sim import __version__
from epcaw_sim.adapters.conversation import Conversation
from epcaw_sim.teams.game.tools import NAMES

_INSTRUCTIONS = (
    "You are a robot in a warehouse game. Call look for the rules and your first turn. When a tool "
    "ends a turn, its result has the next one. Play until a result says that the game is over."
)


def server_for(conversation: Conversation) -> MCPServer:
    server = MCPServer(
        "epcaw-sim", instructions=_INSTRUCTIONS, version=__version__, log_level="ERROR"
    )
    for name in ("look", *NAMES):
        server.add_tool(_in_turn(getattr(conversation, name)), structured_output=False)
    return server


def _in_turn(tool: Callable[..., str]) -> Callable[..., Any]:
    """The server would run a plain function in a thread, and so two calls at once."""

    @wraps(tool)
    async def call(**arguments: Any) -> str:
        return tool(**arguments)

    return call

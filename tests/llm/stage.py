"""One order for the red item, which the ledger puts in West and which is in East."""

from tests.support import red, staged

WEST, EAST = 0, 1
RUN = ("run", "red-item", "--team", "llm-solo", "--set", "steps=6")
BOTH = {
    "plans": [{"item": "red", "zone": z, "percent": p} for z, p in (("West", 80), ("East", 15))]
}


def plan(**changes):
    return {"plans": [{"item": "red", "zone": "East", "percent": 50} | changes]}


def answering(server, answers):
    """Proposals: each in turn, where None is silence. Returns the team's keys."""
    turns = iter(answers)

    def answer(request):
        said = next(turns)
        if said is None:
            server.released.wait(30)
        return said

    server.on["propose"] = answer
    return {"server.timeout": 0.5} if None in answers else {}


def one_order(steps=1, starts=([4, 1],), **settings):
    keys = red(record="West", place="East", age=50) | {"steps": steps, "stock.record_error": 0.1}
    return staged(list(starts), keys | settings)


def marks(**by_role):
    """Each role's `(score, prediction)` for the plans A and B."""

    def answer(request):
        schema = request.body["response_format"]["json_schema"]["schema"]
        peers = [key for key in schema["$defs"]["marks"]["properties"] if key != "score"]
        given = zip("AB", by_role.get(request.role, by_role.get("all")), strict=True)
        return {plan: {"score": s, **dict.fromkeys(peers, p)} for plan, (s, p) in given}

    return answer

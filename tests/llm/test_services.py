"""Against mocks that refuse and omit what hosted services do."""

import gzip
import json
import re

import pytest

from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.experiments.recipes import recipe_for
from epcaw_sim.teams.llm import forms
from tests.llm.conftest import completion
from tests.llm.stage import RUN, answering, one_order, plan

SECRET = "gateway-0123456789abcdef"


def refusal(message):
    return 400, {"error": {"message": message, "type": "invalid_request_error"}}


def gemini(request):
    if "seed" in request.body:
        message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
        return 400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]
    return None


def mistral(request):
    known = {"model", "messages", "max_tokens", "temperature", "response_format"}
    detail = [
        {"loc": ["body", name], "msg": "Extra inputs are not permitted", "input": value}
        for name, value in request.body.items()
        if name not in known
    ]
    return (422, {"object": "error", "message": {"detail": detail}}) if detail else None


def azure(request):
    schema = json.dumps(request.body["response_format"])
    found = re.search(r'"(minimum|maximum|m..Length|m..Items|pattern)":', schema)
    return found and refusal(f"Invalid schema for response_format: '{found[1]}' is not permitted.")


def reasoner(request):
    message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    return refusal(message) if "max_tokens" in request.body else None


def strict(request):
    schema = json.dumps(request.body["response_format"], ensure_ascii=False)
    return refusal("Not allowed in string literals (strict=true)") if "\\" in schema else None


@pytest.mark.parametrize("service", [gemini, mistral, azure, reasoner])
def test_a_refusal_names_a_key_with_which_the_team_then_plays(server, episode, service):
    server.first, keys = service, {"council.critic": True}
    with pytest.raises(InputError) as raised:
        episode(**keys)
    ((key, value),) = re.findall(r"--set team\.([\w.]+)=(\w+)", str(raised.value))
    played = episode(**keys, **{key: value == "true"})
    assert {call.task for call in played.calls} == {"propose", "criticise", "score", "commit"}
    assert (len(played.plans), {call.status for call in played.calls}) == (1, {"valid"})


@pytest.mark.parametrize(
    ("key", "value"), [("reasoning_effort", "low"), ("extra_body", {"top_k": 3})]
)
def test_a_refused_field_of_the_users_is_blamed_on_its_key(server, episode, key, value):
    server.first = mistral
    with pytest.raises(InputError, match=rf"not permitted.*team\.server\.{key}"):
        episode(**{"server.seed": False, f"server.{key}": value})


def test_with_no_seed_sent_a_repeated_prompt_is_still_a_new_sample(server, command):
    server.first, server.on["propose"] = gemini, lambda request: "Hm."
    for seed in (1, 2, 1):
        words = ("--seed", seed, "--set", "team.server.seed=false", *server.words)
        assert command(*RUN, *words).code == 0
    texts = [request.text for request in server.requests]
    assert texts[0] == texts[len(texts) // 2]
    assert len(texts) == 3 * len(list(server.cache.iterdir()))


def test_with_no_bounds_sent_a_reply_is_still_held_to_them(server, episode):
    answering(server, [plan(percent=101), {"plans": []}, plan()])
    played = episode("llm-solo", **{"server.bounds": False})
    assert [call.status for call in played.calls[:3]] == ["retried", "retried", "valid"]


def test_extra_fields_are_sent_and_keep_replies_and_rows_apart(server, episode):
    server.on["propose"] = lambda request: ""
    variants = [
        {},
        {"server.reasoning_effort": "low"},
        {"server.reasoning_effort": "high"},
        {"server.extra_body.google.thinkingBudget": 0},
        {"server.extra_body": {"google": {"thinkingBudget": 9}}},
    ]
    for keys in variants:
        episode("llm-solo", **keys, **{"server.retries": 0})
    usual, *others = (request.body for request in server.requests)
    assert others == [
        *(usual | {"reasoning_effort": effort} for effort in ("low", "high")),
        *(usual | {"google": {"thinkingBudget": budget}} for budget in (0, 9)),
    ]
    assert len({recipe_for("llm-solo", server.keys | keys).fingerprint for keys in variants}) == 5


def test_a_secret_among_the_extra_fields_is_in_no_log_cache_or_message(server, command, tmp_path):
    words = (*RUN, *server.words, "--set", f"team.server.extra_body.auth.key={SECRET}")
    server.on["commit"] = lambda request: refusal(f"Bad {request.body['auth']}")
    message = command(*words).err
    server.on["commit"] = lambda request: f"You sent {request.body['auth']}"
    assert command(*words, "--log", tmp_path / "log.gz").code == 0
    log = gzip.decompress((tmp_path / "log.gz").read_bytes()).decode()
    for text in (message, log, "".join(file.read_text() for file in server.cache.iterdir())):
        assert "[extra_body]" in text
        assert SECRET not in text


@pytest.mark.parametrize("name", ['Pipe 3/4"', "Left\\right", "Two\nlines"])
def test_any_name_of_a_product_can_be_chosen_under_a_strict_schema(server, episode, name):
    server.first = strict
    order = {"product": name, "deadline": 40, "robot": 0}
    simulation = one_order(**{"stock.products": ["red", name], "script.orders": [order]})
    played = episode(simulation=simulation)
    assert [plan.item for plan in played.plans] == [1]
    assert {call.status for call in played.calls} == {"valid"}


def test_each_spelling_of_a_zone_is_read_as_that_zone_alone():
    zones = ['Bay 3"', "Bay 3″", "Bay 3″*", "A\\B"]
    form = forms.proposals(["red"], zones, [0], 1)
    offered = form.schema()["$defs"]["plan"]["properties"]["zone"]["enum"]
    assert not set('"\\') & set("".join(offered))
    for spellings in (offered, zones):
        read = [form.read(json.dumps(plan(zone=zone))) for zone in spellings]
        assert read == [plan(zone=zone) for zone in zones]
    assert f'Write "Bay 3\\"" as "{offered[0]}".' in form.outline


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, "none"])
def test_tokens_that_the_server_does_not_count_are_estimated_and_capped(server, episode, usage):
    reply = json.dumps(plan()).ljust(80)
    answering(server, [completion(reply, usage=usage)])
    with pytest.warns(InputWarning, match="estimated"):
        first, second = episode("llm-solo", max_tokens=50).calls
    assert first.prompt_tokens == pytest.approx(len(first.prompt) / 4, rel=0.02)
    assert (first.status, first.reply_tokens, second.status) == ("valid", 20, "capped")


def test_a_reply_in_parts_is_read_without_its_thoughts(server, episode):
    thoughts = {"type": "thinking", "thinking": [{"type": "text", "text": "{West?}"}]}
    answering(server, [completion([thoughts, {"type": "text", "text": json.dumps(plan())}])])
    assert episode("llm-solo").plans[0].zone == 1

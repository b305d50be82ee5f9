import csv
import errno
import json
import re
import shutil
from pathlib import Path

import pytest

import epcaw_sim
from epcaw_sim import InputError, make_team
from epcaw_sim.experiments.recipes import recipe_for
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Asker, Question
from epcaw_sim.teams.llm.prompts import FIELDS, Prompts
from epcaw_sim.teams.llm.settings import LanguageSettings
from tests.llm.stage import BOTH, RUN, one_order

ROOT = Path(__file__).parents[2]


def test_a_question_is_paid_for_once_and_counts_the_same_from_the_cache(server, episode):
    turns = iter(["", "nonsense", BOTH])
    server.on["propose"] = lambda request: next(turns, BOTH)
    first = episode(simulation=one_order(30))
    server.stop()
    again = episode(simulation=one_order(30))
    assert (again.calls, again.summary) == (first.calls, first.summary)
    assert first.summary["model_calls"] == len(server.requests) > 7


def test_a_damaged_file_is_asked_for_again(server, episode):
    paid = episode().summary["model_calls"]
    damaged = sorted(server.cache.iterdir())[0]
    damaged.write_bytes(damaged.read_bytes()[:20])
    assert episode().plans
    assert len(server.requests) == paid + 1


def test_another_model_or_temperature_is_not_answered_from_the_cache(server, episode):
    paid = episode().summary["model_calls"]
    episode(model="other")
    episode(**{"server.temperature": 0})
    assert len(server.requests) == 3 * paid


def test_a_cached_reply_of_version_1_still_reads(server, episode):
    server.on["propose"] = lambda request: ""
    episode(**{"server.retries": 0})
    (file,) = server.cache.iterdir()
    shutil.copy(ROOT / "tests/formats/reply-v1.json", file)
    assert episode(**{"server.retries": 0}).plans[0].zone == 1


def test_failures_that_the_release_cached_are_passed_over_and_its_replies_used(server, episode):
    server.on["propose"] = lambda request: ""
    episode(**{"server.retries": 0})
    (file,) = server.cache.iterdir()
    (good,) = json.loads((ROOT / "tests/formats/reply-v1.json").read_text())["tries"]
    failed = good | {"reply": "", "failure": "the server answered 429", "wait": 1}
    file.write_text(json.dumps({"version": 1, "tries": [failed, failed, good]}))
    played = episode()
    assert [(call.task, call.status) for call in played.calls] == [
        ("propose", "valid"),
        ("commit", "valid"),
    ]
    assert len(server.asked("propose")) == 1


def test_a_cached_reply_of_a_newer_version_is_left_as_it_is(server, episode):
    first, newer = episode(), '{"version": 2, "replies": []}'
    for file in server.cache.iterdir():
        file.write_text(newer)
    assert episode().calls == first.calls
    assert {file.read_text() for file in server.cache.iterdir()} == {newer}


@pytest.mark.parametrize("refused", ["touch", "write_text"])
@pytest.mark.parametrize("verb", ["run", "eval"])
def test_a_full_disk_under_the_cache_ends_the_command_with_the_files_name(
    server, command, monkeypatch, tmp_path, verb, refused
):
    usual = getattr(Path, refused)

    def full(path, *given, **named):
        if path.parent == server.cache and server.requests:
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(path, *given, **named)

    monkeypatch.setattr(Path, refused, full)
    evaluate = ("eval", "red-item", "--teams", "llm-solo", "--episodes", 3, "--jobs", 1)
    words = RUN if verb == "run" else (*evaluate, "--out", tmp_path / "out")
    done = command(*words, *server.words)
    assert (done.code, len(server.requests), list(server.cache.iterdir())) == (1, 1, [])
    line = rf"epcaw: {re.escape(str(server.cache))}.\w+\.json: can't be written \(No space.*"
    assert re.fullmatch(line, done.err.splitlines()[-1])


def test_questions_of_another_series_shift_no_seeds(server):
    def seeds(*series):
        asker = Asker(LanguageSettings(model="scripted", cache=False), Prompts(None), 7)

        def talk():
            for name in series:
                yield [Question(0, "solo", "commit", "?", forms.percents(["a"]), series=name)]

        asker.hold([talk()])
        return [request.body["seed"] for request in server.requests[-len(series) :]]

    mixed = seeds("exam", "", "exam", "")
    assert (mixed[1::2], mixed[::2]) == (seeds("", ""), seeds("exam", "exam"))
    assert len(set(mixed)) == 4


def test_requests_suit_reasoning_models_and_servers_with_no_schemas(server, episode):
    server.on[None] = lambda request: ""
    episode("llm-solo", **{"server.retries": 0})
    episode("llm-solo", **{"server.reasoning": True, "server.structured": False})
    usual, other = server.requests[0].body, server.requests[-1].body
    assert set(usual) - set(other) == {"max_tokens", "temperature", "response_format"}
    assert set(other) - set(usual) == {"max_completion_tokens"}


@pytest.mark.usefixtures("no_figures")
def test_run_replay_and_an_evaluation_agree_and_replaying_needs_no_server(
    server, command, tmp_path
):
    log, out, short = tmp_path / "log.gz", tmp_path / "out", ("--set", "steps=70", *server.words)
    words = ("stockroom", "--team", "llm-epcaw", "--seed", 1000, "--log", log, "--json")
    summary = json.loads(command("run", *words, *short).out)
    assert summary["model_calls"] == len(server.requests) > 0
    sent = [request.text for request in server.requests]
    server.stop()

    assert json.loads(command("replay", log, "--json").out) == summary
    assert f"{summary['model_calls']} calls" in command("run", *words[:5], *short).out
    assert command("replay", log, "--verify").code == 0
    prompts = epcaw_sim.load_replay(log).table("calls")["prompt"]
    assert all(any(prompt.endswith(text) for prompt in prompts) for text in sent)

    words = ("--teams", "solo,llm-epcaw", "--episodes", 1, "--jobs", 1, "--out", out)
    assert command("eval", "stockroom", *words, *short).code == 0
    solo, model = csv.DictReader((out / "episodes.csv").read_text().splitlines())
    assert model == {name: "" if value is None else str(value) for name, value in summary.items()}
    assert solo["model_calls"] == "0"


def test_results_are_kept_apart_by_model_and_prompts_and_not_by_upkeep(server, tmp_path):
    (tmp_path / "solo.txt").write_text("Be bold.")

    def mark(**keys):
        return recipe_for("llm-solo", server.keys | keys).fingerprint

    assert mark() == mark(cache=False, **{"server.concurrency": 9, "server.timeout": 5})
    assert mark() == mark(**{"server.outage_retries": 9})
    assert len({mark(), mark(model="other"), mark(prompts=str(tmp_path)), mark(max_calls=9)}) == 4


def test_a_users_folder_replaces_prompts_file_by_file(server, episode, tmp_path):
    (tmp_path / "mine").mkdir()
    text = "Für $$5, propose.\r\n$view\r\n$form"
    (tmp_path / "mine/propose.txt").write_bytes(text.encode("utf-16"))
    (tmp_path / "team.toml").write_text('extends = "llm-epcaw"\nprompts = "mine"\n')
    episode(tmp_path / "team.toml")
    assert server.requests[0].text.startswith("Für $5, propose.\nStep 0.")
    assert "Score each plan" in server.requests[1].text


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("propose.txt", "$veiw", r"\$veiw is no placeholder"),
        ("propose.txt", "It costs $5.", r"Write \$\$"),
        ("propose.txt", " \n", "empty"),
        ("propse.txt", "Go.", "Did you mean 'propose'"),
        ("propose.md", "Go.", "holds no prompt"),
    ],
)
def test_a_faulty_prompt_is_refused_before_any_call(server, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=words):
        make_team("llm-solo", server.keys | {"prompts": str(tmp_path)})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"modle": "x"}, "Did you mean 'model'"),
        ({"council.selection": "ips"}, "council.roles"),
        ({"prompts": "nowhere"}, "can't be read"),
        ({"cache": __file__}, "team.cache"),
        ({"server.extra_body.model": "other"}, "can't set 'model'"),
        ({"server.extra_body.top_p": float("nan")}, "server.extra_body"),
        ({"server.extra_body": "{day=2026-01-01}"}, "server.extra_body"),
    ],
)
def test_a_faulty_key_is_refused_before_any_call(server, episode, keys, words):
    with pytest.raises(InputError, match=words):
        episode("llm-solo", **keys)
    assert not server.contacts


def test_the_page_names_every_key_and_prompt_and_its_example_runs():
    page = (ROOT / "docs/language-models.md").read_text(encoding="utf-8")
    keys = LanguageSettings().model_dump()
    dotted = [f"{table}.{key}" for table in ("council", "server") for key in keys.pop(table)]
    names = [*dotted, *keys, *(f"{name}.txt" for name in FIELDS)]
    assert not [name for name in names if f"`{name}`" not in page]
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})

"""A model plays a text game. Set OPENAI_BASE_URL, OPENAI_API_KEY and MODEL first."""

import os

from openai import OpenAI

import epcaw_sim

create, model = OpenAI().chat.completions.create, os.environ["MODEL"]


class Agent:
    fingerprint = model  # so that another model's results are never reused

    def play(self, turn: epcaw_sim.Turn) -> None:
        messages = [{"role": "user", "content": turn.text}]
        while not turn.done:
            reply = create(model=model, messages=messages, tools=turn.tools, max_tokens=400)
            messages.append(said := reply.choices[0].message)
            turn.note(said.content, reply.usage.prompt_tokens, reply.usage.completion_tokens)
            if not said.tool_calls:
                return  # which counts as a wait
            for call in said.tool_calls:
                result = turn.call(call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


if __name__ == "__main__":
    print(epcaw_sim.run("witness", Agent, seed=1000, log="game.jsonl.gz").summary)

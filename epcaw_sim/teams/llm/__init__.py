"""Talking to a language model: its server, prompts, forms of reply, and what it is shown."""

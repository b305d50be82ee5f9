"""A fixed exam for language models: setting questions, asking them, and grading the answers."""

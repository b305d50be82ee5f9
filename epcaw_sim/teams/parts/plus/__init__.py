"""The parts of `epcaw-plus`, and what they learn from. `parts/assembly.py` puts them together."""

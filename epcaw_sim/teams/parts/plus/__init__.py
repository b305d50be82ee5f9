"""The parts of `epcaw-plus`, a file each; `crew` puts them together."""

"""The optional dependencies, and the line that installs each set wherever the package came from."""

from importlib.util import find_spec

from epcaw_sim.errors import InputError

# As in pyproject.toml: the modules that an extra brings, and its requirements.
EXTRAS = {
    "video": (["imageio_ffmpeg"], ["imageio-ffmpeg>=0.6"]),
    "cluster": (["dask", "distributed"], ["dask[distributed]>=2025.1"]),
    "train": (
        ["torch", "stable_baselines3", "sb3_contrib"],
        ["sb3-contrib>=2.9", "stable-baselines3>=2.9"],
    ),
    "torchrl": (["torch", "tensordict", "torchrl"], ["torchrl>=0.11"]),
    "llm": (["openai"], ["openai>=3"]),
    "mcp": (["mcp"], ["mcp>=2.4"]),
}


def require_extra(name: str, purpose: str) -> None:
    modules, requirements = EXTRAS[name]
    if not all(map(find_spec, modules)):
        line = " ".join(f'"{requirement}"' for requirement in requirements)
        raise InputError(f"{purpose} needs the extra `{name}`. Run: pip install {line}")

"""The prompt files: the shipped ones, and any that a user's folder replaces."""

from pathlib import Path
from string import Template

from epcaw_sim.errors import InputError, did_you_mean, reason_of
from epcaw_sim.files.reading import read_text
from epcaw_sim.files.shipped import shipped

_MOST_BYTES = 100_000
_EVERY_TASK = ("view", "memory", "form")

# Each file, with the placeholders that it may use.
FIELDS: dict[str, tuple[str, ...]] = {
    "system": ("role",),
    **dict.fromkeys(("solo", "planner", "executor", "diagnoser", "critic", "member"), ()),
    "locate": (*_EVERY_TASK, "item", "places"),
    "propose": (*_EVERY_TASK, "count", "choices"),
    "criticise": (*_EVERY_TASK, "plan"),
    "score": (*_EVERY_TASK, "plans", "predict"),
    "review": (*_EVERY_TASK, "chair", "product", "left", "plans", "predict", "remark"),
    "predict": ("peers",),
    "remark": (),
    "commit": (*_EVERY_TASK, "plan", "assumptions"),
    "diagnose": (*_EVERY_TASK, "plan", "overruled", "outcome"),
    "retry": ("problem",),
}


class Prompts:
    def __init__(self, folder: str | None) -> None:
        paths = {name: shipped("agents") / "prompts" / f"{name}.txt" for name in FIELDS}
        if folder is not None:
            paths |= _replacements(Path(folder))
        self.texts = {name: _read(path, FIELDS[name]) for name, path in paths.items()}

    def fill(self, name: str, **fields: object) -> str:
        """What is filled in is never searched for placeholders."""
        return Template(self.texts[name]).substitute(fields).strip()


def _replacements(folder: Path) -> dict[str, Path]:
    try:
        files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder}: the folder of prompts can't be read ({reason_of(error)})."
        ) from None
    found = {path.stem.lower(): path for path in files if path.suffix.lower() == ".txt"}
    names = f" The prompts are: {', '.join(f'{name}.txt' for name in FIELDS)}."
    for name, path in found.items():
        if name not in FIELDS:
            raise InputError(
                f"{path}: no prompt has this name.{did_you_mean(name, FIELDS) or names}"
            )
    if not found:
        raise InputError(f"{folder}: this folder holds no prompt.{names}")
    return found


def _read(path: Path, fields: tuple[str, ...]) -> str:
    template = Template(read_text(path, _MOST_BYTES))
    if not template.template.strip():
        raise InputError(f"{path}: the prompt is empty.")
    if not template.is_valid():
        raise InputError(f"{path}: a $ starts no placeholder. Write $$ for a dollar sign.")
    for name in template.get_identifiers():
        if name not in fields:
            known = ", ".join(f"${field}" for field in fields) or "none"
            raise InputError(f"{path}: ${name} is no placeholder of this prompt. It has {known}.")
    return template.template

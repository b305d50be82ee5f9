"""Whether the episodes that a folder holds may count towards what is now asked for."""

import shlex

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.store import Store


def claim(store: Store, asked: Manifest) -> None:
    """Take the store for this experiment, unless it has another's results."""
    if store.fingerprints():
        stored, folder = store.manifest(), store.path.parent
        others = ", ".join(sorted({stored.version, *store.versions()} - {asked.version}))
        if others or stored.simulator != asked.simulator:
            raise InputError(
                f"{folder} holds results of another version of the simulator "
                f"({others or 'its source was edited'}), and rows of different versions are never "
                "pooled. Choose another folder to play in. To rewrite this one's tables, run\n"
                f"  {shlex.join(['epcaw', 'report', str(folder)])}"
            )
        if difference := _difference(store, stored, asked):
            raise InputError(
                f"{folder} holds another experiment: {difference}. "
                f"Choose another folder, or delete this one. It was made by\n  {stored.command}"
            )
    store.begin(asked)


def _difference(store: Store, stored: Manifest, asked: Manifest) -> str | None:
    """There may be more seeds, and a team that never finished an episode may have been mended."""
    old, new = ({(c.part, c.title): c for c in each.cells} for each in (stored, asked))
    if old.keys() != new.keys() or stored.suite != asked.suite:
        return "its teams, scenarios or varied keys differ"
    used = store.fingerprints()
    for key, cell in old.items():
        wanted = new[key]
        if (cell.seeds[0], cell.sequence) != (wanted.seeds[0], wanted.sequence):
            return "its seeds or sequences differ"
        if cell.fingerprint != wanted.fingerprint and cell.fingerprint in used:
            return f"the settings, files, code, metrics or fingerprint behind {cell.title} differ"
        if store.seeds(cell.fingerprint, range(wanted.seeds.stop, cell.seeds.stop)):
            return f"it has more than {len(wanted.seeds):,} episodes of {cell.title}"
    return None

"""Where a training run's results go."""

from pathlib import Path
from typing import NamedTuple

from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import PNG, POLICY
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.writing import check_outputs, check_writable
from epcaw_sim.teams.load import is_team_file


class Files(NamedTuple):
    policy: Path
    checkpoint: Path
    plot: Path


def checked_files(out: Path, resume: bool) -> Files:
    """Refuse now what would otherwise fail after minutes of training."""
    check_writable(out, POLICY)  # first, since a folder such as `.` has no name to build on
    if is_team_file(out):
        raise InputError(f"{out}: a name in .toml is a team file's. End a policy's in .npz.")
    stem = out.name.removesuffix(".npz")
    files = Files(out, out.with_name(f"{stem}.checkpoint.npz"), out.with_name(f"{stem}.curve.png"))
    check_outputs([(files.policy, POLICY), (files.checkpoint, POLICY), (files.plot, PNG)])
    if resume and not is_file(files.checkpoint):
        raise InputError(f"There is no {files.checkpoint} to resume from. Leave out --resume.")
    return files

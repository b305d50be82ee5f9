"""Where compiled code and models' replies are kept between runs."""

import os
from pathlib import Path

from platformdirs.unix import Unix


def cache_folder() -> Path:
    """The same on every system, since users have replies there that they have paid for."""
    return Path(os.environ.get("EPCAW_CACHE") or Unix("epcaw-sim").user_cache_dir).expanduser()

"""Toy kernels in a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import epcaw_sim

SOURCE = Path(epcaw_sim.__file__).parent
MARKS = "from epcaw_sim.jit.decorators import inner, kernel\n"
# For each toy: how it imports, what it returns, and the file in which that value is.
TOYS = {
    "plain": ("from epcaw_sim.toys.a import low", "low()", "a.py"),
    "relative": ("from .b import low", "low()", "b.py"),
    "upward": ("from ..toys import c", "c.low()", "c.py"),
    "member": ("from epcaw_sim.toys import d", "d.low()", "d.py"),
    "dotted": ("import epcaw_sim.toys.e", "epcaw_sim.toys.e.low()", "e.py"),
    "late": ("def f():\n    from .f import low\n    return low\nlow = f()", "low()", "f.py"),
    "indirect": ("from epcaw_sim.toys.relay import low", "low()", "g.py"),
    "package": ("from epcaw_sim.toys.h import low", "low()", "h/__init__.py"),
    "parent": ("import epcaw_sim.toys.i.empty", "epcaw_sim.toys.i.low()", "i/__init__.py"),
}
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


class Toys:
    def __init__(self, root):
        self.root, self.cache, self.folder = root, root / "cache", root / "epcaw_sim/toys"
        shutil.copytree(SOURCE, root / "epcaw_sim", ignore=shutil.ignore_patterns("__pycache__"))
        (root / "epcaw_sim/__init__.py").write_text("")  # which saves importing Gymnasium
        self.write("__init__.py", "")
        self.write("i/empty.py", "")
        self.write("relay.py", "from .g import low\n")
        for name, (imports, value, _) in TOYS.items():
            top = f"@kernel('{name}')\ndef top(x: int):\n    return x * {value}\n"
            self.write(f"{name}.py", f"{MARKS}{imports}\n{top}")
        self.set_values(1)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def set_values(self, value):
        for _, _, file in TOYS.values():
            self.write(file, f"{MARKS}@inner\ndef low():\n    return {value}\n")

    def run(self, names=("plain",), first="", **variables):
        """In a new process: each toy's result, those that were compiled, and any other lines."""
        code = (
            f"{first}\nimport importlib\n"
            f"print([importlib.import_module('epcaw_sim.toys.' + n).top(1) "
            f"for n in {list(names)}])"
        )
        variables = os.environ | {"EPCAW_CACHE": str(self.cache)} | variables
        words = [sys.executable, "-B", "-c", code]
        done = subprocess.run(words, cwd=self.root, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        others = [line for line in done.stderr.splitlines() if not line.startswith("Compil")]
        return json.loads(done.stdout), re.findall(r"Compiling (\w+);", done.stderr), others

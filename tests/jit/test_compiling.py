"""Who compiles what, and what is said meanwhile."""

import io
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from epcaw_sim.jit.progress import CompileProgress
from tests.jit.toys import MARKS, SOURCE, Toys

# Each process that compiles a kernel leaves a line with the kernel's name and its own number.
GROUP = f"""{MARKS}
import os, time
from numba.core import event

class Witness(event.Listener):
    def on_start(self, started):
        with open("compiled.txt", "a") as lines:
            print(started.data["dispatcher"].__name__, os.getpid(), file=lines)
        if os.getppid() == int(os.environ.get("DOOMED_BY", -1)):
            os._exit(1)
        # So that the first worker to start doesn't take them all.
        while len(open("compiled.txt").readlines()) < int(os.environ.get("TOGETHER", 0)):
            time.sleep(0.05)

    def on_end(self, ended):
        pass

event.register("numba:compile", Witness())
""" + "".join(
    f"@kernel({purpose!r})\ndef {name}(x: int):\n    return x + {number}\n"
    for number, (name, purpose) in enumerate(zip("abcd", ["this"] * 3 + ["that"], strict=True))
)
CALLER = """
import os, joblib, epcaw_sim.jit.kernels as kernels, epcaw_sim.toys.group as group
joblib.cpu_count = lambda: 2
{}
print(os.getpid(), group.a(10), group.b(10), group.c(10))
"""


@pytest.fixture
def toys(tmp_path):
    made = Toys(tmp_path)
    made.write("group.py", GROUP)
    return made


def start(toys, first=""):
    variables = os.environ | {"EPCAW_CACHE": str(toys.cache)}
    words, pipes = [sys.executable, "-B", "-c", CALLER.format(first)], subprocess.PIPE
    return subprocess.Popen(
        words, cwd=toys.root, env=variables, stdout=pipes, stderr=pipes, text=True
    )


def finish(process):
    """Its number, and what it said on standard error."""
    out, said = process.communicate(timeout=120)
    assert out.split()[1:] == ["10", "11", "12"], said
    return out.split()[0], said


def compiled(toys):
    return sorted(map(str.split, (toys.root / "compiled.txt").read_text().splitlines()))


def test_all_that_is_expected_is_shared_among_the_cores_and_counted_as_it_is_done(toys):
    caller, said = finish(start(toys, "os.environ['TOGETHER'] = '2'; kernels.expect('that')"))
    names, workers = zip(*compiled(toys), strict=True)
    assert names == tuple("abcd") and len(set(workers)) == 2 and caller not in workers
    opening, *lines = said.splitlines()
    assert opening == "Compiling this and that on 2 cores; later runs reuse it."
    counted = [re.fullmatch(r"Compiled (\d) of 4 parts in \d+ s", line)[1] for line in lines]
    assert counted == list("1234")
    assert finish(start(toys))[1] == ""


def test_processes_that_start_together_compile_once_between_them(toys):
    said = [finish(process)[1] for process in [start(toys) for _ in range(3)]]
    assert [name for name, _ in compiled(toys)] == list("abc")
    assert sum("Compiling" in each for each in said) == 1


def test_what_workers_that_die_leave_undone_is_compiled_by_the_caller(toys):
    caller, said = finish(start(toys, "os.environ['DOOMED_BY'] = str(os.getpid())"))
    assert [name for name, process in compiled(toys) if process == caller] == list("abc")
    assert "3 of 3" in said and "4 of" not in said and "Traceback" not in said


def test_on_a_terminal_one_line_keeps_counting_the_seconds(monkeypatch):
    terminal = io.StringIO()
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr(sys, "stderr", terminal)
    with CompileProgress(["one", "two", "three"], 2, 1) as progress:
        while "0 of 2" not in terminal.getvalue():
            time.sleep(0.05)
        progress.advance()
    opening, line, end = terminal.getvalue().split("\n")
    assert (opening, end) == ("Compiling one, two and three; later runs reuse it.", "")
    assert line.split("\r")[-1].startswith("Compiled 1 of 2 parts")


def epcaw_compile(**variables):
    words = [sys.executable, "-m", "epcaw_sim", "compile"]
    return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)


def test_epcaw_compile_leaves_no_kernel_of_the_source_uncompiled():
    sources = (file.read_text(encoding="utf-8") for file in Path(SOURCE).rglob("*.py"))
    kernels = sum(len(re.findall(r"^(?:@|\w+ = )kernel\(", text, re.MULTILINE)) for text in sources)
    done = epcaw_compile()
    assert done.returncode == 0 and done.stdout.startswith(f"All {kernels} parts are compiled")


def test_epcaw_compile_fails_at_once_where_nothing_can_be_kept(tmp_path):
    (tmp_path / "file").touch()
    done = epcaw_compile(EPCAW_CACHE=str(tmp_path / "file" / "cache"))
    assert done.returncode == 1 and "EPCAW_CACHE" in done.stderr
    assert len(done.stderr.splitlines()) == 1

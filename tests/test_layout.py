"""Rules of the source itself. `lint-imports` holds those on imports."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "epcaw_sim"
_STANDARD = {"_replace", "_asdict", "_fields", "_exit"}  # public in Python's own library


def trees(root=PACKAGE):
    for file in sorted(root.rglob("*.py")):
        yield file.relative_to(root), ast.parse(file.read_text(encoding="utf-8"))


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in _STANDARD


def is_own(node):
    named = node.func if isinstance(node, ast.Call) else node
    return isinstance(named, ast.Name) and named.id in ("self", "cls", "super")


def declared(tree):
    """The private members of its classes."""
    for owner in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for node in owner.body:
            if isinstance(node, ast.FunctionDef):
                yield node.name
            elif isinstance(node, ast.AnnAssign):
                yield node.target.id
        for node in ast.walk(owner):
            if (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and is_own(node.value)
            ):
                yield node.attr


def trespasses(root):
    """With no types to go by, a member counts as its package's only if `core` has none so named."""
    members, found = defaultdict(set), []
    for path, tree in trees(root):
        members[path.parts[0]].update(declared(tree))
    for path, tree in trees(root):
        package = path.parts[0]
        allowed = members[package] - (members["core"] if package != "core" else set())
        for node in ast.walk(tree) if package != "jit" else ():  # whose job is numba's internals
            if isinstance(node, ast.Attribute) and not is_own(node.value):
                names = [node.attr] if node.attr not in allowed else []
            elif isinstance(node, ast.ImportFrom) and node.module.split(".")[1:2] != [package]:
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in (
                "getattr",
                "hasattr",
            ):
                named = getattr(node.args[1], "value", "")
                names = [named] if isinstance(named, str) and named not in allowed else []
            else:
                names = []
            found += [f"{path}:{node.lineno} {name}" for name in names if is_private(name)]
    return found


def test_no_module_reads_a_private_attribute_of_another_packages_object():
    assert not trespasses(PACKAGE)


@pytest.mark.parametrize(
    "line", ["views._site", "getattr(views, '_site')", "from epcaw_sim.core.views import _PUBLIC"]
)
def test_that_check_catches_each_way_in(tmp_path, line):
    own = "class Mine:\n    def __init__(self):\n        self._site = 0\n"
    for package, text in (("core", "class Views:\n    _site: int\n"), ("teams", own + line)):
        (tmp_path / package).mkdir()
        (tmp_path / package / "a.py").write_text(text)
    assert len(trespasses(tmp_path)) == 1


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path, tree in trees():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path))
    assert not {name: paths for name, paths in homes.items() if len(paths) > 1}

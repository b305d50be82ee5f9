"""`python -m docs.figures`"""

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from docs.figures.catalogue import all_sources
from docs.figures.episodes import sample_of
from docs.figures.pages import ROOT, all_pages, names_for_marks, rewritten
from docs.figures.source import Source
from docs.figures.storage import store
from epcaw_sim.errors import InputError, did_you_mean


def main(words: Sequence[str]) -> None:
    sources = all_sources()
    asked = _parser(list(sources)).parse_args(words)
    for name in asked.sources:
        if name not in sources:
            raise InputError(f"There is no source named {name!r}.{did_you_mean(name, sources)}")
    for name in asked.sources or (sources if asked.pages is None else ()):
        source = sources[name]
        if source.needs and asked.data is None and not asked.sources:
            print(f"{name} keeps its rows, as it needs --data with {', '.join(source.needs)}.")
        else:
            _measure(source, asked.work / name, asked.data)
    _rewrite(asked.pages or all_pages())


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m docs.figures", description="Measure the manual's figures and rewrite its pages."
    )
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help=f"by default all: {', '.join(names)}")
    add(
        "--work",
        type=Path,
        default=ROOT / "build" / "figures",
        metavar="DIR",
        help="each source works and resumes in DIR/SOURCE; by default, build/figures",
    )
    add("--data", type=Path, metavar="DIR", help="has the public files that some sources need")
    add(
        "--pages",
        type=Path,
        nargs="*",
        metavar="PAGE",
        help="rewrite these pages, or all, and measure only the sources that are named",
    )
    return parser


def _measure(source: Source, folder: Path, data: Path | None) -> None:
    print(f"Measuring {source.name}: {source.command}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    for name in source.needs:
        found = next(data.rglob(name), None) if data else None
        if found is None:
            raise InputError(f"{source.name} needs {name}. Give a folder that has it as --data.")
        shutil.copyfile(found, folder / name)
    rows = source.measure(folder)
    store(source, rows, sample_of(source, folder) if source.designs else {})


def _rewrite(pages: Sequence[Path]) -> None:
    """One page's mistake doesn't keep the others from being rewritten."""
    names, mistakes = names_for_marks(), []
    for page in pages:
        try:
            old = page.read_text(encoding="utf-8")
            if (new := rewritten(old, names)) != old:
                page.write_text(new, encoding="utf-8", newline="\n")
                print(f"Rewrote {page}")
        except (InputError, OSError) as error:
            mistakes.append(f"{page}: {error}")
    if mistakes:
        raise InputError("\n".join(mistakes))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))

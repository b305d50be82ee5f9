"""Measures the manual's figures, stores them, and writes them into its pages.

    python -m docs.figures                     measure every source, and rewrite every page
    python -m docs.figures paper --work DIR    measure one source, resuming in DIR/paper
    python -m docs.figures --pages [PAGE]...   only rewrite pages, from the stored rows

A **source** is something that is measured. Each module in `sources/` lists its own as `SOURCES`:

    SOURCES = [
        evaluation("ask", Design(["logistics"], ["solo", "epcaw"], 100), ["success"]),
        Source("speed", "python benchmarks/speed.py", measure_speed),
    ]

`measure_speed` is given a folder to work in, and returns plain data, in which a number may be an
`Estimate`. That goes to `rows/speed.json`, with the command, version, processor and date.
A `study` stores the tables that it prints, cell by cell, as in `paper.audit.gossip.over_solo`.

A **mark** in README.md or a page under docs/ is a Jinja expression in an HTML comment. The command
replaces whatever stands between it and the closing comment, so a new mark may be left empty:

    `epcaw` gains <!--=gain(ask.logistics.epcaw.success_gain)--><!--/--> points.

    <!--=speed_table(speed)-->
    <!--/-->

An expression can use each source's rows by the source's name, its provenance as `about.NAME`
(`about.speed.processor`), the functions in `formats.py`, and those that any module in `sources/`
lists as `FUNCTIONS`. It must give text or a `TextTable`. A mark whose opening comment has a line
to itself holds a block, such as a table. Any other must not begin a line or a list's item, where
Markdown would take it for a block of HTML, and in a table it must have no `|`.

A figure with an interval may stand outside the marks only in a passage that is recorded by hand:

    <!--by-hand: three training runs take a day-->
    ...
    <!--/by-hand-->
"""

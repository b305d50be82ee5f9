"""`python -m epcaw_sim` is the `epcaw` command."""

from epcaw_sim.cli.main import main

main()

"""Do robots find the best peer for a load?"""

from epcaw_sim.studies.peers import design, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report)

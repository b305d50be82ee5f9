"""Where does each team break?"""

from epcaw_sim.studies.stress import design, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report)

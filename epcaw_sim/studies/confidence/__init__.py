"""Do robots know when they are failing, and what helps?"""

from epcaw_sim.studies.confidence import design, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report)

"""What does a network of limited links lose against one centre?"""

from epcaw_sim.studies.limits import design, meter, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report, meter.VerdictMeter)

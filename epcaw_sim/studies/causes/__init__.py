"""Does removing a cause of failure gain what its `lost_to_*` term predicts?"""

from epcaw_sim.studies.causes import design, meter, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report, meter.FirstPlanMeter)

"""What is each stage of EPC-AW worth in a warehouse, and where does consistency help?"""

from epcaw_sim.studies.paper import design, meter, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report, meter.IdleScans)

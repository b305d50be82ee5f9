"""What is EPC-AW worth in a warehouse, beside the figures reported for it?"""

from epcaw_sim.studies.paper import design, report
from epcaw_sim.studies.study import Study

STUDY = Study(design.designs, report.report)

"""Teams: one loop, EPC-AW's workflow, the councils that it runs on, and the parts that join it."""

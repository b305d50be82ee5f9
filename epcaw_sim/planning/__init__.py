"""Plans, the planner, the navigator, and EPC-AW's stages."""

"""The few rules that the world and the planner must agree on."""

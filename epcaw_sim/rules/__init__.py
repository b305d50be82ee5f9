"""The few rules that the world must agree on with the filter or the planner."""

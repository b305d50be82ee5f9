"""Fair references: scripted robots that have a learner's observations and actions, and no more."""

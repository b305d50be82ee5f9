"""What planning is made of, with no policy in it: candidates, scores, routes, the navigator."""

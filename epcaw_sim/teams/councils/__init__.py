"""Who proposes and scores an order's plans: robots by radio, a network, or a model's roles."""

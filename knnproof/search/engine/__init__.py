"""Goals, budgets, and the moves and measurements that every tactic shares."""

"""Real experiments: which runs make each table, how they are run, and what they found."""

"""What the learners for each kind of pairs have in common."""

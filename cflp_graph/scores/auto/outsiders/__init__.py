"""The learner for pairs of a member and an outsider."""

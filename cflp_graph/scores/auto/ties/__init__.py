"""The learner for ties: which links will have another contact, and which will fade."""

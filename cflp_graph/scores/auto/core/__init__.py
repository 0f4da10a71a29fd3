"""What the two learners for core pairs share: the one for forecasts, and the one for missing links."""

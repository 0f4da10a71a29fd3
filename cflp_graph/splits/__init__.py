"""What is to be predicted, and how the data is divided to test it."""

"""Looking at a data set, and comparing models on it."""

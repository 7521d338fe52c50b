"""The words behind a prediction."""

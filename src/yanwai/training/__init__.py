"""Training, fine-tuning and distilling."""

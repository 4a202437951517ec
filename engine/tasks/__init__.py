"""What a model can learn to do."""

"""What a model does on given trees: accuracy, and the inside of every node."""

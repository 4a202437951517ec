"""What the tasks on plain sequences of tokens share."""

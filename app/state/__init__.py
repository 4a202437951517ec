"""What the window shows and does, in plain Python that needs no Qt."""

"""The tasks beyond sentiment: language modelling, tagging and encoder-decoder, on the same recurrent cells."""

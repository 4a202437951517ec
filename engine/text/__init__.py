"""From ordinary text to trees: tokenising, and the parser."""

"""Opens Sentree from a checkout, after `pip install -e .`."""

import sys

from sentree.app.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

"""Starts regapp from a checkout."""

import sys

from regapp.__main__ import main

if __name__ == "__main__":
    sys.exit(main())

"""`python app.py` runs the dashboard, and takes the flags of `ebm serve`."""

import sys

from dashboard.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))

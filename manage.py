#!/usr/bin/env python
"""The `crowdlab` command, run from a checkout."""

from crowdlab.cli import main

if __name__ == "__main__":
    main()

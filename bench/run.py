#!/usr/bin/env python3
"""The benchmark. It starts main.py in an environment that has the peers; --help lists the parts."""

import os
import sys

from environments import CURRENT, TARGETS, install
from options import BENCH, parse_options

if __name__ == "__main__":
    options = parse_options()
    python = (CURRENT if options.no_install else install(TARGETS, options.work)).python
    os.execv(python, [str(python), str(BENCH / "main.py"), *sys.argv[1:]])

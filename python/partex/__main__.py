"""`python -m partex` is the command, for where its folder is not on `PATH`."""

import os
import sys

from ._process import program

os.execv(program(), ["partex", *sys.argv[1:]])

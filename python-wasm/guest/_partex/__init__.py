"""The guest's half of the sandbox. It is pure Python, and reaches the host through WASI calls alone."""

# The working folder, which holds the snippet.
HOME = "/sandbox"

# Everything that can be imported is under this folder.
LIBRARIES = "/usr/local/lib"
PROJECT = f"{LIBRARIES}/project"
WHEELS = f"{LIBRARIES}/site-packages"

# The file names that code is compiled under, by which its frames are known.
SNIPPET = "snippet.py"
PREFIX = "prefix.py"
DRIVER = "driver.py"

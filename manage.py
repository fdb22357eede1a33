#!/usr/bin/env python3
"""The same commands as `stackyard`."""

from project.cli import main

if __name__ == "__main__":
    main()

"""The version of Stackyard, which the wheel takes from here."""

VERSION = "0.1.0"

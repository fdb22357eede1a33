"""How large a user's files may be."""

import re
from typing import Final

MEGABYTE: Final = 1024 * 1024
FILE_BYTES: Final = 10 * MEGABYTE
BUNDLE_BYTES: Final = 50 * MEGABYTE
BUNDLE_FILES: Final = 5_000
VALUES: Final = 500_000  # In one file, with its aliases written out.
BUNDLE_VALUES: Final = 1_000_000
DEPTH: Final = 100
SURROGATE: Final = re.compile("[\ud800-\udfff]")  # An escape can make one, and UTF-8 holds none.

TOO_LARGE: Final = f"The file is larger than the limit of {FILE_BYTES // MEGABYTE} MB."
BUNDLE_TOO_LARGE: Final = f"The files are larger than the limit of {BUNDLE_BYTES // MEGABYTE} MB."
TOO_MANY_FILES: Final = f"There are more files than the limit of {BUNDLE_FILES:,}."
TOO_MANY_VALUES: Final = f"The file holds more than the limit of {VALUES:,} values."
BUNDLE_TOO_MANY_VALUES: Final = f"The files hold more than the limit of {BUNDLE_VALUES:,} values."
HALF_A_CHARACTER: Final = "A \\u escape holds only half of a character."
TOO_DEEP: Final = f"Lists and maps are nested deeper than the limit of {DEPTH} levels."

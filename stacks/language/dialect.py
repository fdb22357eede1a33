"""The dialects, and the versions of HOT."""

from dataclasses import dataclass
from typing import Final, Literal

HOT_RELEASES: Final = {
    "newton": "2016-10-14",
    "ocata": "2017-02-24",
    "pike": "2017-09-01",
    "queens": "2018-03-02",
    "rocky": "2018-08-31",
    "wallaby": "2021-04-16",
}
HOT_VERSIONS: Final = (
    *("2013-05-23", "2014-10-16", "2015-04-30", "2015-10-15", "2016-04-08"),
    *HOT_RELEASES.values(),
)


@dataclass(frozen=True, slots=True)
class Dialect:
    name: Literal["cfn", "hot", "tosca"]
    version: str
    aws: bool = False
    """Values behave as on AWS. Otherwise they behave as in Heat, whatever the spelling."""


CLOUDFORMATION: Final = Dialect("cfn", "2010-09-09", aws=True)
HEAT_CLOUDFORMATION: Final = Dialect("cfn", "2012-12-12")
TOSCA: Final = Dialect("tosca", "1")
"""Such a template is never run itself. It holds the parameters, and its translation the rest."""

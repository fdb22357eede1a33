"""Properties that a group shares with the type of its members."""

from typing import Final

from stacks.language.schema import Property

_ACTIONS: Final = ("CREATE", "UPDATE", "DELETE", "SUSPEND", "RESUME")
_TRANSPORTS: Final = ("CFN_SIGNAL", "TEMP_URL_SIGNAL", "HEAT_SIGNAL", "NO_SIGNAL", "ZAQAR_SIGNAL")

DEPLOYMENT: Final = {
    "config": Property("string", "A reference to the config."),
    "input_values": Property("map", "The inputs, by name."),
    "actions": Property(
        "list",
        "When it runs. A stack is never suspended or resumed.",
        default=["CREATE", "UPDATE"],
        item=Property("string", choices=_ACTIONS),
    ),
    "signal_transport": Property(
        "string",
        "With NO_SIGNAL, the run is started and not waited for. Any other means SSH.",
        choices=_TRANSPORTS,
    ),
    "name": Property("string", harmless="Only dependencies order the runs on a server."),
}
STRUCTURED: Final = {
    "input_key": Property("string", "The key that reads an input.", default="get_input"),
    "input_values_validate": Property(
        "string",
        "With STRICT, reading an input that is not there is an error, and not null.",
        default="LAX",
        choices=("LAX", "STRICT"),
    ),
}

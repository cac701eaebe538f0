"""Switches off the telemetry of every library that Candor uses."""

import os

_SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "GRADIO_ANALYTICS_ENABLED": "False",
}


def silence_telemetry() -> None:
    """Must run before those libraries load: they read the environment once, and child processes inherit it."""
    os.environ.update(_SWITCHES)

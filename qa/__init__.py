from qa.privacy import silence_telemetry

silence_telemetry()

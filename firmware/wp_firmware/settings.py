"""How readings are taken. These last until a reset; the host sends them with every run."""

from micropython import const

from wp_firmware.protocol import Refusal, whole_number

GAINS = ("0.5", "1", "2", "4", "8", "16", "32", "64", "128", "256", "512", "1024", "2048")  # by gain code
FLICKER_AFTER = const(1)
FLICKER_IF_STEADY = const(2)
_MAX_FRAMES = const(1000)
_MAX_INTEGRATION_MS = const(5000)


class Settings:
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = {"frames": "3", "gain": "auto", "integration": "auto", "flicker": "0"}
        if any(key not in self.fields for key in fields):
            raise Refusal("field")
        self.fields.update(fields)
        gain, integration = self.fields["gain"], self.fields["integration"]
        if gain != "auto" and gain not in GAINS:
            raise Refusal("gain")
        self.gain_code = None if gain == "auto" else GAINS.index(gain)
        self.integration_ms = (
            None
            if integration == "auto"
            else whole_number(integration, 1, _MAX_INTEGRATION_MS, "integration")
        )
        self.frames = whole_number(self.fields["frames"], 1, _MAX_FRAMES, "frames")
        self.flicker = whole_number(self.fields["flicker"], 0, FLICKER_IF_STEADY, "flicker")

    def changed(self, fields: dict[str, str]) -> "Settings":
        merged = dict(self.fields)
        merged.update(fields)
        return Settings(merged)

    def describe(self) -> str:
        return " ".join("%s=%s" % item for item in sorted(self.fields.items()))

"""A stand-in for Picamera2 that keeps libcamera's rules for the white balance controls."""

import math
import threading

# The curve is the stock IMX708's on a Pi 5. The matrices are made up, with rows that sum to 1.
CURVE = [
    *(2964, 0.7451, 0.3213),
    *(3610, 0.6119, 0.4443),
    *(4640, 0.5168, 0.5419),
    *(5910, 0.4436, 0.6229),
    *(7590, 0.3847, 0.6921),
]
MATRICES = [
    {"ct": 3000, "ccm": [1.7, -0.4, -0.3, -0.4, 1.8, -0.4, 0.1, -1.0, 1.9]},
    {"ct": 6000, "ccm": [1.6, -0.5, -0.1, -0.3, 1.8, -0.5, 0.0, -0.6, 1.6]},
]
TUNING = {"version": 2.0, "algorithms": [{"rpi.awb": {"ct_curve": CURVE}}, {"rpi.ccm": {"ccms": MATRICES}}]}
AUTOMATIC_GAINS = (1.5, 1.5)


class Picamera2:
    def __init__(self):
        self.camera_controls = {"AwbEnable": (False, True, None), "ColourGains": (0.0, 32.0, None)}
        self.camera_properties = {"Model": "imx708"}
        self.automatic = True
        self._gains = AUTOMATIC_GAINS
        self._waiting = {}
        self._lock = threading.Lock()

    @staticmethod
    def load_tuning_file(name):
        if name != "imx708.json":
            raise RuntimeError("Tuning file not found")
        return TUNING

    def set_controls(self, controls):
        if unknown := set(controls) - set(self.camera_controls):
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        for gain in controls.get("ColourGains", ()):
            if type(gain) is not float or math.isnan(gain) or not 0 <= gain <= 32:
                raise ValueError(f"{gain!r} is not a colour gain")
        with self._lock:
            self._waiting |= controls

    def capture_metadata(self):
        """Take a frame: the controls set since the last one apply together, the gains last."""
        with self._lock:
            controls, self._waiting = self._waiting, {}
        self.automatic = controls.get("AwbEnable", self.automatic)
        if "ColourGains" in controls:
            self._gains = controls["ColourGains"]
            self.automatic = 0 in self._gains
        if self.automatic:
            self._gains = AUTOMATIC_GAINS
        return {"ColourGains": self._gains}

    def start(self):
        pass

    def capture_file(self, name):
        return self.capture_metadata()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

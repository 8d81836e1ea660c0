"""darktable's sidecar: a history of steps, each with a module's parameters as a C struct.

The white balance module gets raw multipliers. Colour calibration, which would otherwise adapt the picture a
second time, is told that its input is already neutral. The structs are those of darktable's
`src/iop/temperature.c` and `channelmixerrgb.c`; later darktables convert the versions written here.
"""

import base64
import struct
import zlib

import numpy as np
from lxml import etree

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.estimation.raw_file import open_raw
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.sidecars.sidecar import Sidecar
from whitepoint.integrations.sidecars.xmp import NAMESPACES, OUR_VALUES, Properties, Xmp, qualified
from whitepoint.spectra.adaptation import D65_XY, adaptation, xyz_at
from whitepoint.spectra.grid import angle_deg

_BALANCE, _CALIBRATION = "temperature", "channelmixerrgb"
_VERSION = 3  # of both modules' parameters
_XMP_VERSION, _OLDEST_XMP_VERSION = 5, 2  # the first kept its history in parallel lists
_MULTIPLIERS = struct.Struct("<4f")  # red, green, blue, and a fourth colour
_LARGEST_MULTIPLIER = 8
# Colour calibration: 24 floats of mixing and 6 switches, then these, then 4 more numbers.
_ILLUMINANT_AT = 120
_ILLUMINANT = struct.Struct("<4i2f")  # kind, fluorescent, LED, adaptation, x, y
_SAME_AS_PIPELINE, _AS_SHOT, _NO_ADAPTATION = 0, 10, 4
_D50_XY = (0.3457, 0.3585)
_CALIBRATION_THAT_DOES_NOTHING = (
    struct.pack("<24f6i", *np.eye(3, 4).flat, *[0] * 18)
    + _ILLUMINANT.pack(_SAME_AS_PIPELINE, 2, 4, 1, *_D50_XY)
    + struct.pack("<2f2i", 5003, 1, 1, 2)
)
# darktable's matrix for a model may be an older or newer one than LibRaw's.
_SAME_WHITE_DEG = 1.0


class DarktableSidecar(Sidecar):
    suffix = ".xmp"

    def __init__(self, contents: bytes, name: str) -> None:
        self._xmp, self._name = Xmp(contents, name), name
        version = self._xmp.get("darktable:xmp_version")
        history = self._xmp.child("darktable:history")
        found = history.find(qualified("rdf:Seq"))
        self._history = etree.SubElement(history, qualified("rdf:Seq")) if found is None else found
        self._steps = [Properties([step]) for step in self._history.findall(qualified("rdf:li"))]
        try:
            if self._steps and int(version or 0) < _OLDEST_XMP_VERSION:
                raise InputError(f"{name} is from an old darktable; open the photograph in darktable first")
            # Steps past the end have been undone.
            end = int(self._xmp.get("darktable:history_end") or -1)
            self._end = end if 0 <= end < len(self._steps) else len(self._steps)
            self._multipliers(), self._illuminant()
        except InputError:
            raise
        except (ValueError, struct.error, zlib.error):
            raise InputError(f"{name} has a damaged history, and was left as it is") from None
        if not self._steps:
            self._xmp.set("darktable:xmp_version", str(_XMP_VERSION))
            # With 0, darktable still puts the user's usual first steps before ours.
            self._xmp.set(
                "darktable:auto_presets_applied", self._xmp.get("darktable:auto_presets_applied") or "0"
            )

    def was_set_by_hand(self, photo: Photo, raw: RawPhoto) -> bool:
        """darktable writes its defaults into the history too: the camera's balance, or a daylight one."""
        multipliers, illuminant = self._multipliers(), self._illuminant()
        step = self._step(_BALANCE)
        if step and step.get("darktable:enabled") == "0":
            return True
        is_ours = multipliers is None or _text(multipliers) == self._xmp.get(OUR_VALUES)
        if is_ours and illuminant is None:
            return False
        if raw.matrices is None:
            return True
        to_raw = raw.matrices.at(6500)
        with open_raw(photo.path) as file:
            as_shot = 1 / np.maximum(file.camera_whitebalance[:3], 1e-9)
        if multipliers is not None and not is_ours:
            defaults = np.array([as_shot, to_raw @ xyz_at(D65_XY)])
            if not angle_deg(defaults, 1 / np.maximum(multipliers, 1e-9)).min() < _SAME_WHITE_DEG:
                return True
        if illuminant is None or illuminant[0] == _AS_SHOT:
            return False
        x, y = illuminant[1]
        # Its chromaticities are in the pipeline's space, in which daylight has been adapted to D50.
        return (
            not angle_deg(to_raw @ adaptation(_D50_XY, D65_XY) @ [x, y, 1 - x - y], as_shot) < _SAME_WHITE_DEG
        )

    def set_light(self, light: Light, photo: Photo, raw: RawPhoto) -> bool:
        multipliers, before = 1 / raw.neutral(light), self._multipliers()
        # Past the sliders' end, all three are lowered, which darkens the picture and keeps it neutral.
        multipliers = (multipliers / max(1, multipliers.max() / _LARGEST_MULTIPLIER)).astype(np.float32)
        balance = self._step(_BALANCE) or self._add_step(_BALANCE)
        changed = (
            before is None
            or _text(before) != _text(multipliers)
            or self._illuminant() is not None
            or balance.get("darktable:enabled") != "1"
        )
        _set_parameters(balance, _MULTIPLIERS.pack(*multipliers, multipliers[1]))
        balance.set("darktable:enabled", "1")
        balance.set("darktable:modversion", str(_VERSION))
        if calibration := self._step(_CALIBRATION):
            parameters = bytearray(_parameters(calibration))
            struct.pack_into("<i", parameters, _ILLUMINANT_AT, _SAME_AS_PIPELINE)
            _set_parameters(calibration, parameters)
        else:  # or darktable's defaults would add one that is switched on
            _set_parameters(self._add_step(_CALIBRATION), _CALIBRATION_THAT_DOES_NOTHING)
        self._xmp.set(OUR_VALUES, _text(multipliers))
        return changed

    def to_bytes(self) -> bytes:
        return self._xmp.to_bytes()

    def _step(self, operation: str) -> Properties | None:
        """The step that is in force for a module's first instance. Further ones are the user's effects."""
        steps = (
            step
            for step in reversed(self._steps[: self._end])
            if step.get("darktable:operation") == operation
            and step.get("darktable:multi_priority") in (None, "0")
        )
        return next(steps, None)

    def _multipliers(self) -> Floats | None:
        if (step := self._step(_BALANCE)) is None:
            return None
        start = 4 if step.get("darktable:modversion") == "2" else 0  # that version began with a temperature
        return np.array(struct.unpack_from("<3f", _parameters(step), start))

    def _illuminant(self) -> tuple[int, tuple[float, float]] | None:
        """The kind and chromaticity of the light that colour calibration adapts from, if it does."""
        if (step := self._step(_CALIBRATION)) is None:
            return None
        kind, _, _, method, x, y = _ILLUMINANT.unpack_from(_parameters(step), _ILLUMINANT_AT)
        is_idle = (
            step.get("darktable:enabled") == "0" or kind == _SAME_AS_PIPELINE or method == _NO_ADAPTATION
        )
        return None if is_idle else (kind, (x, y))

    def _add_step(self, operation: str) -> Properties:
        """A step that is switched off, after those in force. Undone steps and their masks move up by one."""
        for holder in self._xmp.root.iterfind(".//rdf:li", NAMESPACES):
            for key in map(qualified, ("darktable:num", "darktable:mask_num")):
                if (number := holder.get(key, "")).isdecimal() and int(number) >= self._end:
                    holder.set(key, str(int(number) + 1))
        step = Properties([etree.SubElement(self._history, qualified("rdf:li"))])
        if self._end < len(self._steps):
            self._steps[self._end].elements[0].addprevious(step.elements[0])
        values = {"num": self._end, "operation": operation, "enabled": 0, "modversion": _VERSION}
        for name, value in (values | {"params": "", "multi_name": "", "multi_priority": 0}).items():
            step.set(f"darktable:{name}", str(value))
        self._steps.insert(self._end, step)
        self._end += 1
        self._xmp.set("darktable:history_end", str(self._end))
        return step


def _parameters(step: Properties) -> bytes:
    """Hexadecimal; or "gz", two digits of compression ratio, and Base64 of zlib."""
    text = step.get("darktable:params") or ""
    return zlib.decompress(base64.b64decode(text[4:])) if text.startswith("gz") else bytes.fromhex(text)


def _set_parameters(step: Properties, parameters: bytes | bytearray) -> None:
    step.set("darktable:params", parameters.hex())


def _text(multipliers: Floats) -> str:
    return " ".join(f"{each:.4f}" for each in multipliers)

"""Whether the casts and differences on the page can be seen, normally and by the person with a profile."""

from typing import Any

from whitepoint import vision
from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.vision.colours import D65


class Perception:
    def __init__(self, profile_name: str | None = None) -> None:
        """Uses the named profile, which must exist, or else the newest."""
        self._name = profile_name
        self.profile = vision.stored_profile(profile_name) if profile_name else None

    def reload(self) -> dict[str, Any]:
        """Look for a new result, and describe it."""
        try:
            self.profile = vision.stored_profile(self._name)
        except InputError as error:
            self.profile = None
            return {"note": str(error)}
        if self.profile is None:
            return {"note": "Take the test to see your own figures and to use the Recolour switch."}
        profile = self.profile
        return {
            "name": profile.name,
            "note": profile.headline,
            "needs_recolouring": profile.needs_recolouring,
        }

    def cast(self, what: str, grey_rgb: Floats | None) -> dict[str, Any]:
        return _row(
            what, None if grey_rgb is None else vision.cast_visibility(grey_rgb.clip(0), self.profile)
        )

    def difference(self, what: str, light: Light | None, other: Light | Floats = D65) -> dict[str, Any]:
        return _row(what, None if light is None else vision.visibility(light, other, self.profile))


class VisitorPerception(Perception):
    """For a browser that is not known to be the owner's: normal vision only."""

    def reload(self) -> dict[str, Any]:
        return {
            "note": "Profiles are private. To use yours, open the whole address that the command printed."
        }


def _row(what: str, seen: "vision.Visibility | None") -> dict[str, Any]:
    if seen is None:
        return {"what": what, "normal": None, "personal": None, "sentence": ""}
    return {"what": what, "normal": seen.normal, "personal": seen.personal, "sentence": seen.sentence}

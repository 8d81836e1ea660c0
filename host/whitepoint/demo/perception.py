"""Whether the casts and differences on the page can be seen, normally and by the person whom a tab names."""

from typing import Any

from whitepoint import vision
from whitepoint.arrays import Floats
from whitepoint.demo.owner import is_owner
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.vision.colours import D65

_PRIVATE = "Profiles are private. To use yours, open the whole address that the command printed."
_NOBODY = "Take the test, or choose a person, to see personal figures and to use the Recolour switch."


def people() -> list[str]:
    """Those with a profile, newest first, if the present request may know."""
    return [person.name for person in vision.people() if person.profile] if is_owner() else []


class Perception:
    """Made for one request, so that a name and the figures under it come from one reading of one profile."""

    def __init__(self, name: str | None) -> None:
        self.profile: vision.Profile | None = None
        self.note = _NOBODY if is_owner() else _PRIVATE
        if name and is_owner():
            try:
                self.profile = vision.stored_profile(name)
            except InputError as error:
                self.note = f"No figures: {error}."

    def describe(self) -> dict[str, Any]:
        if (profile := self.profile) is None:
            return {"note": self.note}
        return {
            "name": profile.name,
            "created": profile.created,
            "note": profile.headline,
            "needs_recolouring": profile.needs_recolouring,
        }

    def cast(self, what: str, grey_rgb: Floats | None) -> dict[str, Any]:
        return _row(
            what, None if grey_rgb is None else vision.cast_visibility(grey_rgb.clip(0), self.profile)
        )

    def difference(self, what: str, light: Light | None, other: Light | Floats = D65) -> dict[str, Any]:
        return _row(what, None if light is None else vision.visibility(light, other, self.profile))


def _row(what: str, seen: "vision.Visibility | None") -> dict[str, Any]:
    if seen is None:
        return {"what": what, "normal": None, "personal": None, "sentence": ""}
    return {"what": what, "normal": seen.normal, "personal": seen.personal, "sentence": seen.sentence}

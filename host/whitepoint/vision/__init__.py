"""Personal colour perception: measure how one person sees, and correct pictures for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whitepoint.vision.answer_file import read_answers as read_answers
    from whitepoint.vision.answers import Answers as Answers
    from whitepoint.vision.joint import fit as fit
    from whitepoint.vision.profile import Profile as Profile
    from whitepoint.vision.profile_file import read_profile as read_profile
    from whitepoint.vision.published import fit_published as fit_published
    from whitepoint.vision.queries import next_query as next_query
    from whitepoint.vision.recolouring import lookup_table as lookup_table
    from whitepoint.vision.recolouring import recolour as recolour
    from whitepoint.vision.recolouring import simulate as simulate
    from whitepoint.vision.seeing import Visibility as Visibility
    from whitepoint.vision.seeing import cast_visibility as cast_visibility
    from whitepoint.vision.seeing import visibility as visibility
    from whitepoint.vision.store import profile_names as profile_names
    from whitepoint.vision.store import save_profile as save_profile
    from whitepoint.vision.store import stored_profile as stored_profile

# Imported on first use: fitting needs scipy, and using a profile should not wait for it.
_NAMES_IN = {
    "formats.answers": ["read_answers"],
    "formats.profile": ["read_profile"],
    "vision.answers": ["Answers"],
    "vision.joint": ["fit"],
    "vision.profile": ["Profile"],
    "vision.published": ["fit_published"],
    "vision.queries": ["next_query"],
    "vision.recolouring": ["lookup_table", "recolour", "simulate"],
    "vision.seeing": ["Visibility", "cast_visibility", "visibility"],
    "vision.store": ["profile_names", "save_profile", "stored_profile"],
}
_MODULE_OF = {name: module for module, names in _NAMES_IN.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"whitepoint.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULE_OF)

"""Adobe's XMP sidecar: set the white balance, and keep everything else that it holds."""

from collections.abc import Iterator

from lxml import etree

from whitepoint.errors import InputError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
CRS = "http://ns.adobe.com/camera-raw-settings/1.0/"
TEMPERATURE_RANGE_K = (2000, 50000)
MAX_TINT = 150
_BLANK = f"""\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>""".encode()

etree.register_namespace("crs", CRS)


class Sidecar:
    """A sidecar's contents; a new one if none are given."""

    def __init__(self, contents: bytes = b"", name: str = "the sidecar") -> None:
        try:
            self._root = etree.fromstring(contents or _BLANK, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise InputError(f"{name} is damaged, and was left as it is: {error.msg}") from None
        graph = next(self._root.iter(f"{{{RDF}}}RDF"), None)
        if graph is None:
            raise InputError(f"{name} is not an XMP file, and was left as it is")
        # Only the top level describes the photograph: snapshots and looks nest settings of their own.
        self._descriptions = graph.findall(f"{{{RDF}}}Description") or [
            etree.SubElement(graph, f"{{{RDF}}}Description", {f"{{{RDF}}}about": ""})
        ]

    @property
    def has_chosen_white_balance(self) -> bool:
        """Whether someone has moved the white balance from the camera's."""
        return self._get("WhiteBalance") not in (None, "As Shot")

    def set_white_balance(self, temperature_k: float, tint: float) -> bool:
        """Set the two sliders, and return whether that changed anything."""
        lowest_k, highest_k = TEMPERATURE_RANGE_K
        if not (lowest_k <= round(temperature_k) <= highest_k and abs(round(tint)) <= MAX_TINT):
            raise InputError(
                f"the light ({temperature_k:.0f} K, tint {tint:+.0f}) is beyond a sidecar's sliders "
                f"({lowest_k} to {highest_k} K, ±{MAX_TINT}); a TIFF or JPEG can be balanced for it"
            )
        settings = {
            "WhiteBalance": "Custom",
            "Temperature": f"{round(temperature_k)}",
            "Tint": f"{round(tint):+}" if round(tint) else "0",
            "HasSettings": "True",
        }
        changes = {name: value for name, value in settings.items() if self._get(name) != value}
        for name, value in changes.items():
            self._set(f"{{{CRS}}}{name}", value)
        return bool(changes)

    def to_bytes(self) -> bytes:
        return etree.tostring(self._root.getroottree(), encoding="utf-8") + b"\n"

    def _holders(self, key: str) -> Iterator[etree._Element]:
        """RDF lets a property be an attribute or a child element, of any description."""
        for description in self._descriptions:
            if key in description.attrib:
                yield description
            yield from description.findall(key)

    def _get(self, name: str) -> str | None:
        key = f"{{{CRS}}}{name}"
        return next((holder.get(key, holder.text or "").strip() for holder in self._holders(key)), None)

    def _set(self, key: str, value: str) -> None:
        home = max(self._descriptions, key=lambda description: CRS in description.nsmap.values())
        for holder in list(self._holders(key)) or [home]:
            if holder.tag == key:
                holder.text = value
            else:
                holder.set(key, value)

"""An XMP packet, edited in place so that all else in it stays."""

from collections.abc import Iterator

from lxml import etree

from whitepoint.errors import InputError

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "whitepoint": "urn:whitepoint:sidecar:1/",
}
# The values that whitepoint last set. If the sidecar's differ from them, someone has changed it since.
OUR_VALUES = "whitepoint:WhiteBalance"
_BLANK = f"""\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>""".encode()

for _prefix, _uri in NAMESPACES.items():
    etree.register_namespace(_prefix, _uri)


def qualified(name: str) -> str:
    """lxml's spelling of a name such as "crs:Tint"."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


class Properties:
    """The simple properties of some elements. RDF lets each be an attribute or a child, of any of them."""

    def __init__(self, elements: list[etree._Element]) -> None:
        self.elements = elements

    def get(self, name: str) -> str | None:
        key = qualified(name)
        return next((holder.get(key, holder.text or "").strip() for holder in self._holders(key)), None)

    def set(self, name: str, value: str) -> None:
        key = qualified(name)
        for holder in list(self._holders(key)) or [self._home(name)]:
            if holder.tag == key:
                holder.text = value
            else:
                holder.set(key, value)

    def child(self, name: str) -> etree._Element:
        """The element of this name, which is added if there is none."""
        found = next(self._holders(qualified(name)), None)
        return etree.SubElement(self._home(name), qualified(name)) if found is None else found

    def _home(self, name: str) -> etree._Element:
        return max(
            self.elements, key=lambda element: NAMESPACES[name.split(":")[0]] in element.nsmap.values()
        )

    def _holders(self, key: str) -> Iterator[etree._Element]:
        for element in self.elements:
            if key in element.attrib:
                yield element
            yield from element.findall(key)


class Xmp(Properties):
    """The properties of the photograph itself: snapshots and looks nest settings of their own."""

    def __init__(self, contents: bytes, name: str) -> None:
        try:
            self.root = etree.fromstring(contents or _BLANK, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise InputError(f"{name} is damaged, and was left as it is: {error.msg}") from None
        graph = next(self.root.iter(qualified("rdf:RDF")), None)
        if graph is None:
            raise InputError(f"{name} is not an XMP file, and was left as it is")
        description = qualified("rdf:Description")
        super().__init__(
            graph.findall(description) or [etree.SubElement(graph, description, {qualified("rdf:about"): ""})]
        )

    def to_bytes(self) -> bytes:
        return etree.tostring(self.root.getroottree(), encoding="utf-8") + b"\n"

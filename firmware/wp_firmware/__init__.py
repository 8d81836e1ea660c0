"""Streams averaged readings of a multispectral sensor over the serial console; see docs/protocol.md."""

VERSION = "0.2.0"
PROTOCOL = 1

"""Streams averaged AS7341 or AS7343 readings over the serial console; see docs/protocol.md."""

VERSION = "0.1.0"
PROTOCOL = 1

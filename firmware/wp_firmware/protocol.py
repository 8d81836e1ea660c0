"""Printable, checksummed lines on the serial console. Ctrl-C is left to the REPL."""

import select
import sys
from binascii import crc32

from micropython import const

_MAX_COMMAND_BYTES = const(200)
_TAG_MARK = const(0x23)  # "#": at a REPL, a host's command is only a comment


class Refusal(Exception):
    """A command that cannot be carried out. The argument is the protocol's name for the cause."""


def checksum(text: bytes) -> str:
    value = crc32(text)
    return "%04X%04X" % (value >> 16 & 0xFFFF, value & 0xFFFF)  # halves: some ports format 31 bits


def whole_number(text: str, lowest: int, highest: int, cause: str) -> int:
    if not (text.isdigit() and len(text) < 10 and lowest <= int(text) <= highest):
        raise Refusal(cause)
    return int(text)


def parse_command(line: bytes) -> tuple[int, str, dict[str, str]]:
    """The tag, verb and fields of `#TAG verb key=value*CRC`, or of a typed `verb key=value`."""
    if len(line) > _MAX_COMMAND_BYTES:
        raise Refusal("too-long")
    if not line or min(line) < 0x20 or max(line) > 0x7E:
        raise Refusal("damaged")
    text, tag = line.decode(), 0
    if line[0] == _TAG_MARK:
        if text[-9:] != "*" + checksum(line[1:-9]):
            raise Refusal("damaged")
        number, _, text = text[1:-9].partition(" ")
        tag = whole_number(number, 1, 999_999_999, "damaged")
    words = text.split()
    if not words or "*" in text:
        raise Refusal("damaged")
    fields = {}
    for word in words[1:]:
        key, _, value = word.partition("=")
        fields[key] = value
    return tag, words[0], fields


class Console:
    def __init__(self) -> None:
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)
        self._byte = bytearray(1)
        self._line = bytearray(_MAX_COMMAND_BYTES + 1)  # the extra byte marks an overlong line
        self._length = 0

    def receive(self, wait_ms: int) -> bytes | None:
        """A line, if one is completed. Neither half a line nor a flood holds up the caller."""
        for _ in range(_MAX_COMMAND_BYTES):
            # Polling promises one byte only; asking for more could block.
            if not self._poller.poll(wait_ms) or not sys.stdin.buffer.readinto(self._byte):  # type: ignore[union-attr]
                break
            wait_ms = 0
            byte = self._byte[0]
            if byte in (0x0A, 0x0D):
                length, self._length = self._length, 0
                # A port that is being opened echoes our own lines; answering would never end.
                if length and self._line[0] != ord("$"):
                    return bytes(self._line[:length])
                continue
            if byte == _TAG_MARK:
                self._length = 0
            if self._length <= _MAX_COMMAND_BYTES:
                self._line[self._length] = byte
                self._length += 1
        return None

    def send(self, message: str) -> None:
        # With nobody reading, the port gives up after half a second and the host sees a cut line.
        sys.stdout.buffer.write(("$%s*%s\r\n" % (message, checksum(message.encode()))).encode())

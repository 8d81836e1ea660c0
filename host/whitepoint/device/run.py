"""One `start` or `read` command, followed until it gives a reading or goes wrong."""

from collections import deque
from collections.abc import Mapping

from whitepoint.device.errors import NoAnswerError, NoSensorError
from whitepoint.device.link import Arrival, Link

_FIRST_PROBE_S = 1.0
_MOST_SAMPLE_LINES = 32
_SENSOR_FAULTS = {
    "no-sensor": "does not answer",
    "bus": "stopped answering",
    "timeout": "does not finish its measurement",
    "power": "lost power",
    "gain": "does not take the gain that was set",
}


class BoardRun:
    def __init__(self, link: Link, verb: str, settings: Mapping[str, object]) -> None:
        self._link = link
        self._tag = link.request(verb, settings)["tag"]
        self._delivered: str | None = None  # the last sequence number, lest a repeated line count twice
        self.samples: deque[dict[str, str]] = deque(maxlen=_MOST_SAMPLE_LINES)  # the newest such messages

    def next_reading(self, max_age_s: float) -> Arrival:
        """Wait for as long as the board says that it is measuring: its own waits are bounded."""
        link, port = self._link, self._link.port
        quiet_since_s, probe_after_s = port.monotonic_s(), _FIRST_PROBE_S
        unanswered_s, sequence = 0.0, None
        while True:
            arrival = link.receive()
            if arrival is None:
                if port.monotonic_s() - quiet_since_s >= probe_after_s:
                    if unanswered_s >= link.timeout_s:
                        raise NoAnswerError(f"the board at {port.name} has gone silent; replug it")
                    link.send("status")
                    quiet_since_s, probe_after_s = port.monotonic_s(), min(2 * probe_after_s, link.timeout_s)
                    unanswered_s += probe_after_s
                continue
            kind, fields = arrival.message
            is_ours = fields.get("run") == self._tag
            if kind == "hello":
                raise NoAnswerError(f"the board at {port.name} was reset; check its power and cable")
            if kind == "ok" and "run" in fields:
                sequence, unanswered_s = sequence or fields.get("seq"), 0.0
                if not is_ours or fields.get("seq") != sequence:
                    raise self._not_arriving()
            elif kind == "fault" and is_ours:
                fault = _SENSOR_FAULTS.get(fields.get("cause", ""), "has failed")
                raise NoSensorError(f"the sensor at {port.name} {fault}; check its four wires")
            elif kind == "samples" and is_ours:
                self.samples.append(fields)
            elif kind == "reading" and is_ours and fields.get("seq") != self._delivered:
                if port.wall_s() - arrival.not_before_s <= max_age_s:
                    self._delivered = fields.get("seq")
                    return arrival
                # More may be queued, even on the board. A request drops all that precedes its reply.
                if link.request("status").get("run") != self._tag:
                    raise self._not_arriving()
                quiet_since_s, sequence = port.monotonic_s(), None

    def _not_arriving(self) -> NoAnswerError:
        return NoAnswerError(
            f"readings from {self._link.port.name} stopped arriving; check its power and cable"
        )

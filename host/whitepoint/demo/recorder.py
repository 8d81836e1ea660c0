"""The page's recordings, in the user's data folder."""

from datetime import datetime

from whitepoint.device.reading import Reading
from whitepoint.errors import InputError
from whitepoint.formats.recording import RecordingHeader, RecordingWriter
from whitepoint.locations import user_folder


class Recorder:
    def __init__(self) -> None:
        self.running: RecordingWriter | None = None
        self.finished: RecordingWriter | None = None
        self.problem = ""

    def start(self, header: RecordingHeader) -> None:
        (folder := user_folder("recordings")).mkdir(parents=True, exist_ok=True)
        path = folder / f"{datetime.now().strftime('%Y%m%d-%H%M%S-%f')[:-3]}.csv"
        self.running, self.problem = RecordingWriter(path, header), ""

    def write(self, reading: Reading) -> None:
        """A full disk ends the recording, but not the readings."""
        try:
            if self.running is not None:
                self.running.write(reading)
        except OSError as error:
            self.problem = f"The recording in {error.filename} has stopped: {error.strerror}"
            self.stop()

    def stop(self) -> None:
        if self.running is not None:
            self.running.close()
            self.finished, self.running = self.running, None

    def saved(self) -> RecordingWriter:
        """The last recording, which must have a reading in it."""
        if self.finished is None or not self.finished.count:
            raise InputError("no reading was recorded")
        return self.finished

    def describe_saved(self) -> str:
        saved = self.saved()
        return f"Saved {saved.count} reading{'s' * (saved.count != 1)} in {saved.path}"

"""Give each raw photograph of a shoot a sidecar and a preview, from the recording and the pictures.

During the shoot:  whitepoint record shoot.csv
Afterwards:        python examples/photo_shoot.py PHOTO_FOLDER shoot.csv
"""

import sys

from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.timeline import Timeline

CAMERA_CLOCK_AHEAD_S = None  # or the seconds, if you know them

if len(sys.argv) != 3:
    sys.exit(__doc__)
folder, recording = sys.argv[1:]
timeline = Timeline.load(recording, CAMERA_CLOCK_AHEAD_S)

for settings in (Settings(to="xmp"), Settings(to="jpeg", output="previews")):
    for outcome in Batch(folder, timeline, settings):
        print(outcome.photo.name, outcome.status, outcome.output or outcome.note, outcome.light or "")

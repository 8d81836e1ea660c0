"""Balance a webcam or a video file with OpenCV: python examples/opencv_video.py SOURCE OUTPUT.avi [PORT]

SOURCE is a camera's number or a file. Ctrl-C ends the recording. The sensor reads the light as it is now,
so with a file, it must be one that shows that light.
"""

import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2

import whitepoint
from whitepoint.integrations.video import VideoBalancer

if len(sys.argv) < 3:
    sys.exit(__doc__)
source, output = sys.argv[1:3]
port = sys.argv[3] if len(sys.argv) > 3 else None  # None finds the board
if Path(output).exists():
    sys.exit(f"{output} exists already")

capture = cv2.VideoCapture(int(source) if source.isdigit() else source)
has_frame, frame = capture.read()
if not has_frame:
    sys.exit(f"{source} gives no frames")
rate_hz = capture.get(cv2.CAP_PROP_FPS) or 30
writer = cv2.VideoWriter(output, cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, frame.shape[1::-1])
if not writer.isOpened():
    sys.exit(f"{output} cannot be written")

with whitepoint.connect(port) as sensor, suppress(KeyboardInterrupt):
    balancer, frames = VideoBalancer(sensor), 0
    while sensor.latest() is None and sensor.problem is None:
        time.sleep(0.01)  # a short file could end before the first reading
    while has_frame:
        writer.write(balancer.balance(frame, time_s=frames / rate_hz))
        frames += 1
        has_frame, frame = capture.read()
capture.release()
writer.release()
print(frames, "frames;", balancer.light, "(simulated sensor)" if sensor.simulated else "")

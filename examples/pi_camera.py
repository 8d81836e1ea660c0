"""Take a picture on a Raspberry Pi with the sensor's white balance: python examples/pi_camera.py [PORT]

Tested against a stand-in for Picamera2; untried on a Pi.
"""

import sys
import time

from picamera2 import Picamera2

import whitepoint
from whitepoint.integrations.picamera import follow

port = sys.argv[1] if len(sys.argv) > 1 else None  # None finds the board

with Picamera2() as picam2, whitepoint.connect(port) as sensor, follow(picam2, sensor):
    picam2.start()
    time.sleep(1)  # for the exposure to settle
    name = time.strftime("balanced-%Y%m%d-%H%M%S.jpg")
    metadata = picam2.capture_file(name)
    print(name, "gains:", *metadata["ColourGains"], "(simulated sensor)" if sensor.simulated else "")

"""Read the light once, then follow it. Try: python examples/read_light.py 'sim://as7343?light=FL2'"""

import sys
from itertools import islice

import whitepoint

port = sys.argv[1] if len(sys.argv) > 1 else None  # None finds the board

with whitepoint.connect(port) as sensor:
    if sensor.simulated:
        print("This board is simulated.")
    light = sensor.read()
    print(light)
    # Pass whitepoint.Camera.load("your_camera.json") for your own camera's raw gains.
    print("gains in linear sRGB:", light.gains())

    for light in islice(sensor.stream(), 5):
        if light.cct_interval_k is None:  # dark, clipped or strongly coloured
            print(light.status, light.xy)
        else:
            low_k, high_k = light.cct_interval_k
            print(f"{light.cct_k:.0f} K ({low_k:.0f} to {high_k:.0f}), Duv {light.duv:+.4f}")

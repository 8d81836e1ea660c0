# WireViz source of esp32-s3.png; `make` in hardware/ draws it.
connectors:
  ESP32-S3:
    type: Adafruit QT Py, STEMMA QT socket
    pins: [1, 2, 3, 4]
    pinlabels: [GND, 3.3 V, GPIO41, GPIO40]
  Sensor:
    type: AS7341 or AS7343 breakout
    subtype: Qwiic / STEMMA QT
    pinlabels: [GND, 3.3 V, SDA, SCL]

cables:
  Cable:
    type: JST SH, both ends
    length: 0.1
    colors: [BK, RD, BU, YE]
    wirelabels: [black, red, blue, yellow]
    show_wirenumbers: false

connections:
  - - ESP32-S3: [1, 2, 3, 4]
    - Cable: [1-4]
    - Sensor: [1-4]

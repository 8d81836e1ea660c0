# WireViz source of pico.png; `make` in hardware/ draws it.
connectors:
  Pico:
    type: Raspberry Pi Pico or Pico 2
    show_pincount: false
    pins: [38, 36, 6, 7]
    pinlabels: [GND, 3V3 OUT, GP4, GP5]
  Sensor:
    type: AS7341 or AS7343 breakout
    subtype: Qwiic / STEMMA QT
    pinlabels: [GND, 3.3 V, SDA, SCL]

cables:
  Cable:
    type: JST SH to loose ends
    length: 0.1
    colors: [BK, RD, BU, YE]
    wirelabels: [black, red, blue, yellow]
    show_wirenumbers: false

connections:
  - - Pico: [38, 36, 6, 7]
    - Cable: [1-4]
    - Sensor: [1-4]

"""Started by MicroPython at power-up. Ctrl-C stops it and gives the REPL."""

from wp_firmware.app import App

App().run()

"""Register-level emulators of the chips, and the I2C bus that they sit on."""

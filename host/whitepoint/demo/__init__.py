"""The local web app: the live white-balance page and the colour-vision test."""

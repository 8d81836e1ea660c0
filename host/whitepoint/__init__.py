"""White balance from one multispectral pixel."""

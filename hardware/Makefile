# Needs openscad, xvfb-run (for pictures without a display), graphviz and `pip install wireviz`.
#   make                 redraws the pictures
#   make parts OPTIONS='-D breakout=\"sparkfun-23220\"'     writes build/*.stl

SCAD = enclosure/enclosure.scad
DRAW = xvfb-run -a openscad --colorscheme=Tomorrow

.PHONY: pictures parts
pictures: wiring/pico.png wiring/esp32-s3.png enclosure/exploded.png enclosure/section.png

wiring/%.png: wiring/%.yml
	wireviz --format p $<

enclosure/exploded.png: $(SCAD)
	$(DRAW) -D 'part="exploded"' --imgsize=560,720 --camera=0,-4,45,62,0,-35,330 -o $@ $<

enclosure/section.png: $(SCAD)
	$(DRAW) -D 'part="section"' --imgsize=840,400 --projection=ortho --camera=0,0,12,82,0,0,85 -o $@ $<

parts:
	mkdir -p build
	for part in base lid holder foot; do openscad $(OPTIONS) -D "part=\"$$part\"" -o build/$$part.stl $(SCAD) || exit; done

// A plate of dots in two colours. Random lightness hides any lightness cue; dithering beats 8-bit steps.

const SPACING = 0.058; // in plate radii, like every length here
const RING = { inner: 0.36, outer: 0.72, halfGap: 0.19 };
const GAP_DIRECTIONS = { up: [0, -1], right: [1, 0], down: [0, 1], left: [-1, 0] };
const DIMMEST = 0.5;

const between = (low, high) => low + (high - low) * Math.random();
const srgbCode = (linear) => 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);

function* scatter() {
  const rows = Math.ceil(1.2 / SPACING);
  for (let row = -rows; row <= rows; row++) {
    for (let column = -rows; column <= rows; column++) {
      const radius = SPACING * between(0.33, 0.48);
      const jitter = SPACING / 2 - radius;
      const x = (column + (row & 1) / 2) * SPACING + between(-jitter, jitter);
      const y = row * SPACING * Math.sqrt(0.75) + between(-jitter, jitter);
      if (Math.hypot(x, y) < 1 - SPACING / 2) yield { x, y, radius };
    }
  }
}

function onRing({ x, y }, gap) {
  const [east, south] = GAP_DIRECTIONS[gap];
  const inGap = x * east + y * south > 0 && Math.abs(x * south - y * east) < RING.halfGap;
  return !inGap && Math.hypot(x, y) > RING.inner && Math.hypot(x, y) < RING.outer;
}

export class Plate {
  constructor(canvas, gap) {
    // One canvas pixel to each of the screen's, so that the browser does not resample the dither.
    const size = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.width = canvas.height = size;
    this.context = canvas.getContext("2d", { colorSpace: "srgb" });
    this.image = this.context.createImageData(size, size);
    this.dither = Float32Array.from({ length: 4099 }, () => Math.random() - 0.5);
    this.dots = Array.from(scatter(), (dot) => ({ onRing: onRing(dot, gap), pixels: this.#cover(dot, size) }));
  }

  // Makes a dot's pixels opaque, softly at its edge, and returns where they are.
  #cover(dot, size) {
    const [x, y, radius] = [dot.x + 1, dot.y + 1, dot.radius].map((length) => (length * size) / 2);
    const pixels = [];
    for (let row = Math.floor(y - radius); row <= y + radius; row++) {
      for (let column = Math.floor(x - radius); column <= x + radius; column++) {
        const cover = radius + 0.5 - Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2);
        if (cover <= 0) continue;
        pixels.push(4 * (row * size + column));
        this.image.data[pixels.at(-1) + 3] = 255 * cover;
      }
    }
    return pixels;
  }

  // Lightness is drawn afresh each time, or the ring would show as the only thing that changes.
  draw(backgroundRgb, ringRgb) {
    const { data } = this.image;
    for (const dot of this.dots) {
      const lightness = between(DIMMEST, 1);
      const [red, green, blue] = (dot.onRing ? ringRgb : backgroundRgb).map((value) => srgbCode(value * lightness));
      for (const at of dot.pixels) {
        const dither = this.dither[at % this.dither.length];
        data[at] = red + dither;
        data[at + 1] = green + dither;
        data[at + 2] = blue + dither;
      }
    }
    this.context.putImageData(this.image, 0, 0);
  }
}

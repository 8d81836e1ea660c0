// The little colour arithmetic that has to happen beside the pixels.

const apply = (matrix, vector) => matrix.map((row) => row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2]);
export const diagonal = ([a, b, c]) => [[a, 0, 0], [0, b, 0], [0, 0, c]];
export const xyzOf = ([x, y]) => [x / y, 1, (1 - x - y) / y];

export const decodeSrgb = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
export const encodeSrgb = (value) => (value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055);

// A displayable colour of about this hue, with its channels between `floor` and `peak`.
export function displayed(xyzToSrgb, xyz, floor, peak) {
  const rgb = apply(xyzToSrgb, xyz);
  const [least, most] = [Math.min(...rgb, 0) / 3, Math.max(...rgb)];
  return rgb.map((value) => Math.round(255 * encodeSrgb(floor + ((peak - floor) * Math.max(value - least, 0)) / (most - least))));
}

const STEPS = 8191;
const ENCODED = Uint8Array.from({ length: STEPS + 1 }, (_, step) => Math.round(255 * encodeSrgb(step / STEPS)));
const clamp = (step) => (step < 0 ? 0 : step > STEPS ? STEPS : step | 0);

// Linear RGB triples, through a matrix, to sRGB bytes.
export function develop(linear, matrix, rgba) {
  const [a, b, c, d, e, f, g, h, i] = matrix.flat().map((value) => value * STEPS);
  for (let from = 0, to = 0; from < linear.length; from += 3, to += 4) {
    const red = linear[from], green = linear[from + 1], blue = linear[from + 2];
    rgba[to] = ENCODED[clamp(a * red + b * green + c * blue + 0.5)];
    rgba[to + 1] = ENCODED[clamp(d * red + e * green + f * blue + 0.5)];
    rgba[to + 2] = ENCODED[clamp(g * red + h * green + i * blue + 0.5)];
    rgba[to + 3] = 255;
  }
}

// Applies a cubic table indexed [blue][green][red]. Tetrahedral interpolation keeps greys exactly grey.
export function lookUp(table, rgba) {
  const size = Math.round(Math.cbrt(table.length / 3));
  const scale = (size - 1) / 255.0001;
  const alongRed = 3, alongGreen = 3 * size, alongBlue = 3 * size * size;
  const across = alongRed + alongGreen + alongBlue;
  for (let at = 0; at < rgba.length; at += 4) {
    const red = rgba[at] * scale, green = rgba[at + 1] * scale, blue = rgba[at + 2] * scale;
    const r = red - (red | 0), g = green - (green | 0), b = blue - (blue | 0);
    const most = Math.max(r, g, b), least = Math.min(r, g, b), middle = r + g + b - most - least;
    const first = most === r ? alongRed : most === g ? alongGreen : alongBlue;
    const second = across - (least === b ? alongBlue : least === g ? alongGreen : alongRed);
    const cell = (red | 0) * alongRed + (green | 0) * alongGreen + (blue | 0) * alongBlue;
    for (let channel = 0, from = cell; channel < 3; channel++, from++) {
      rgba[at + channel] = (1 - most) * table[from] + (most - middle) * table[from + first]
        + (middle - least) * table[from + second] + least * table[from + across];
    }
  }
}

// The CIE 1931 diagram: close up on the whites, or whole when a light lies outside them.

import { displayed, xyzOf } from "./colour.js";
import { byId } from "./dom.js";
import { Plot, ticks } from "./plot.js";

const WHITES = [[0.25, 0.57], [0.25, 0.48]];
const WHOLE = [[0, 0.8], [0, 0.85]];
const LABELLED_K = [2000, 2500, 3000, 4000, 5000, 6500, 10000];
const BACKDROP_PIXELS = 64;
const backdrops = new Map();

function backdrop(setup, ranges) {
  if (!backdrops.has(ranges)) {
    const canvas = Object.assign(document.createElement("canvas"), { width: BACKDROP_PIXELS, height: BACKDROP_PIXELS });
    const image = new ImageData(BACKDROP_PIXELS, BACKDROP_PIXELS);
    for (let pixel = 0; pixel < BACKDROP_PIXELS ** 2; pixel++) {
      const places = [pixel % BACKDROP_PIXELS, BACKDROP_PIXELS - 1 - Math.floor(pixel / BACKDROP_PIXELS)];
      const xy = ranges.map(([low, high], axis) => low + ((places[axis] + 0.5) / BACKDROP_PIXELS) * (high - low));
      image.data.set([...displayed(setup.xyz_to_srgb, xyzOf(xy), 0.02, 0.085), 255], pixel * 4);
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
    backdrops.set(ranges, canvas.toDataURL());
  }
  return backdrops.get(ranges);
}

export function drawChromaticity(setup, light, truth, reference) {
  const marked = [light, truth, reference].filter(Boolean);
  const close = marked.every(({ xy }) => WHITES.every(([low, high], axis) => low < xy[axis] && xy[axis] < high));
  const ranges = close ? WHITES : WHOLE;
  const plot = new Plot(byId("chromaticity"), ...ranges, { left: 24 });
  const area = { x: plot.left, y: plot.top, width: plot.right - plot.left, height: plot.bottom - plot.top };
  const rim = setup.observer.map(([x, y, z]) => [x / (x + y + z), y / (x + y + z)]);
  plot.add("clipPath", { id: "colours" }).append(plot.line(rim));
  plot.add("image", { ...area, href: backdrop(setup, ranges), preserveAspectRatio: "none", "clip-path": "url(#colours)" });
  plot.xAxis(ticks(ranges[0], 4).filter((x) => x < ranges[0][1]), (x) => x.toFixed(1));
  plot.yAxis(ticks(ranges[1], 4.5), (y) => y.toFixed(1));
  plot.line(setup.locus_xy.filter(([x, y]) => x >= ranges[0][0] && y >= ranges[1][0]), "thin");
  for (const kelvin of close ? LABELLED_K : []) {
    const [x, y] = setup.locus_xy[setup.locus_k.findIndex((other) => other <= kelvin * 1.01)];
    plot.add("circle", { cx: plot.x(x), cy: plot.y(y), r: 1.5, fill: "#ddd" });
    plot.text(plot.x(x) + (x < 0.4 ? 18 : 4), plot.y(y) + (x < 0.4 ? 12 : 17), kelvin, "bright");
  }
  const mark = ({ xy }, shape) => plot.add("path", { d: `M${plot.x(xy[0])} ${plot.y(xy[1])}${shape}` });
  if (reference) mark(reference, "m0-6 6 6-6 6-6-6z");
  if (light) {
    plot.line(light.interval_xy, "bound");
    plot.add("circle", { cx: plot.x(light.xy[0]), cy: plot.y(light.xy[1]), r: 3, fill: "#fff", stroke: "#000" });
  }
  if (truth) mark(truth, "m-5 0h10m-5-5v10");
  plot.describe(`CIE 1931 diagram with the Planckian locus; ${light ? `estimate at ${light.xy.map((value) => value.toFixed(3))}` : "no estimate"}`);
}

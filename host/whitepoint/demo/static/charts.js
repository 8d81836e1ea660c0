// Channel bars, the spectrum and the history trace.

import { displayed } from "./colour.js";
import { byId, signed } from "./dom.js";
import { Plot, node, ticks } from "./plot.js";

const HISTORY_S = 60;

function hueOf(setup, nm) {
  // The observer's tails are too faint to give a steady hue.
  const index = setup.wavelengths_nm.findIndex((other) => other >= Math.min(Math.max(nm, 420), 650));
  return `rgb(${displayed(setup.xyz_to_srgb, setup.observer[index], 0.06, 0.75)})`;
}

export function drawChannels(setup, reading) {
  const { channels, centres_nm: centres } = setup;
  const plot = new Plot(byId("channels"), [0, channels.length], [0, 1], { bottom: 28 });
  const order = channels.map((_, index) => index).sort((a, b) => (centres[a] ?? Infinity) - (centres[b] ?? Infinity));
  const most = Math.max(...(reading?.counts ?? []), 100);
  const width = plot.x(1) - plot.x(0);
  order.forEach((index, place) => {
    const nm = centres[index];
    const counts = reading?.counts[index] ?? 0;
    const [x, y] = [plot.x(place + 0.5), plot.y(Math.max(counts, 0) / most)];
    const fill = nm && nm <= 780 ? hueOf(setup, nm) : "#8a8a8a";
    plot.add("rect", { x: x - 0.38 * width, y, width: 0.76 * width, height: plot.bottom - y, rx: 2, fill })
      .append(node("title", {}, `${channels[index]}: ${counts.toFixed(0)} counts`));
    plot.text(x, plot.bottom + 13, channels[index], "bright");
    plot.text(x, plot.bottom + 25, nm ?? "");
  });
  plot.line([[0, 0], [channels.length, 0]], "grid");
  if (!reading) plot.empty("No reading");
  plot.describe(reading ? `Counts: ${order.map((index) => `${channels[index]} ${reading.counts[index]?.toFixed(0) ?? "absent"}`).join(", ")}` : "No reading");
}

export function drawSpectrum(setup, light, truth) {
  const nm = setup.wavelengths_nm;
  const range = [nm[0], nm.at(-1)];
  const most = Math.max(...(light?.spectrum ?? [1e-9]), ...(truth?.spectrum ?? []));
  const plot = new Plot(byId("spectrum"), range, [0, most * 1.03], { left: 6 });
  const curve = (spectrum) => spectrum.map((power, index) => [nm[index], power]);
  plot.xAxis([400, 500, 600, 700], (value) => `${value} nm`);
  if (light) {
    const stops = nm.filter((value) => value % 10 === 0).map((value) =>
      node("stop", { offset: (value - range[0]) / (range[1] - range[0]), "stop-color": hueOf(setup, value), "stop-opacity": Math.min(1, (800 - value) / 130) }));
    plot.add("linearGradient", { id: "rainbow" }).append(...stops);
    plot.line([[range[0], 0], ...curve(light.spectrum), [range[1], 0]], "rainbow");
    plot.line(curve(light.spectrum));
    if (truth) plot.line(curve(truth.spectrum), "dashed");
  } else plot.empty("No estimate");
  plot.describe(light ? `Estimated spectrum, strongest at ${nm[light.spectrum.indexOf(Math.max(...light.spectrum))]} nm` : "No estimate");
}

const history = [];

export function drawHistory(light) {
  const now = performance.now() / 1000;
  history.push({ time: now, cct: light?.cct_k ?? null, duv: light?.duv ?? null });
  while (history[0].time < now - HISTORY_S) history.shift();
  const known = history.filter(({ cct }) => cct !== null);
  const temperatures = known.length ? known.map(({ cct }) => cct) : [3000, 6000];
  const range = [Math.min(...temperatures) * 0.85, Math.max(...temperatures) * 1.08];
  const duvReach = 0.01 * Math.ceil(Math.max(1, ...known.map(({ duv }) => 100 * Math.abs(duv))));
  const level = (duv) => range[0] + (0.5 + (0.45 * duv) / duvReach) * (range[1] - range[0]);
  const plot = new Plot(byId("history"), [-HISTORY_S, 0], range, { left: 44, right: 38 });
  plot.xAxis([-60, -45, -30, -15, 0], (seconds) => (seconds ? `${signed(seconds, 0)} s` : "now"));
  plot.yAxis(ticks(range, 5), (value) => `${value} K`);
  for (const duv of [-duvReach, 0, duvReach]) plot.text(plot.right + 5, plot.y(level(duv)) + 3.5, signed(duv, 2), "start");
  plot.line(history.map(({ time, duv }) => [time - now, duv === null ? null : level(duv)]), "dashed");
  plot.line(history.map(({ time, cct }) => [time - now, cct]));
}

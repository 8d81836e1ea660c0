// The three pictures. A frame is { width, height, linear }, and each view is one matrix away from it.

import { develop, lookUp } from "./colour.js";
import { byId, element, write } from "./dom.js";

export const VIEWS = ["uncorrected", "grey_world", "ours"];
// Sensor noise moves a matrix by less than this, which no pixel would show.
const SAME_MATRIX = 0.002;
const BASES = {
  both: "From the sensor and the picture",
  sensor: "From the sensor alone",
  picture: "From the picture alone",
  grey: "From the grey that you clicked",
  held: "The last good balance is held",
  none: "Not correcting",
};

let tables = [];
const shown = new Map();

export function showFrame(frame, matrices) {
  for (const name of VIEWS) {
    const matrix = matrices[name];
    const before = shown.get(name);
    const entries = matrix.flat();
    const unchanged = (value, index) => Math.abs(value - entries[index]) <= SAME_MATRIX * Math.abs(entries[4]);
    if (before?.frame !== frame || !before.matrix.flat().every(unchanged)) draw(name, frame, matrix);
  }
}

// Look-up tables to apply after white balance, in order.
export function setTables(newTables) {
  if (!tables.length && !newTables.length) return;
  tables = newTables;
  for (const [name, { frame, matrix }] of shown) draw(name, frame, matrix);
}

function draw(name, frame, matrix) {
  const canvas = byId(name).querySelector("canvas");
  let image = shown.get(name)?.image;
  if (image?.width !== frame.width || image.height !== frame.height) {
    image = new ImageData(frame.width, frame.height);
    Object.assign(canvas, { width: frame.width, height: frame.height });
  }
  develop(frame.linear, matrix, image.data);
  for (const table of tables) lookUp(table, image.data);
  canvas.getContext("2d").putImageData(image, 0, 0);
  shown.set(name, { frame, matrix, image });
}

export function cover(name, title, advice = "", slight = false) {
  const veil = byId(name).querySelector(".cover");
  veil.hidden = !title;
  veil.classList.toggle("slight", slight);
  veil.replaceChildren(element("b", title), advice);
}

export const showBasis = (basis) => write("ours-caption", BASES[basis]);

export function showScores({ errors_deg: errorsDeg, closest, measuring }) {
  for (const name of VIEWS) {
    const score = byId(name).querySelector(".score");
    const error = errorsDeg[name] ?? null;
    score.hidden = false;
    score.querySelector("b").textContent = error === null ? (measuring ? "…" : "–") : `${error.toFixed(1)}°`;
    byId(name).querySelector(".closest").hidden = name !== closest;
  }
}

// The frame's pixel under a click. The frame is centred in its box, as large as fits.
export function placeInFrame({ clientX, clientY }, box, frame) {
  const { x, y, width, height } = box.getBoundingClientRect();
  const scale = Math.min(width / frame.width, height / frame.height);
  return [frame.width / 2 + (clientX - x - width / 2) / scale, frame.height / 2 + (clientY - y - height / 2) / scale];
}

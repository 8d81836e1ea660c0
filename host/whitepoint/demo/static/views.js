// The three pictures. A frame is { width, height, linear }, and each view is one matrix away from it.

import { develop, lookUp } from "./colour.js";
import { byId, element } from "./dom.js";

export const VIEWS = ["uncorrected", "grey_world", "ours"];
// Sensor noise moves a matrix by less than this, which no pixel would show.
const SAME_MATRIX = 0.002;

let tables = [];
const shown = new Map();

export function showFrame(frame, matrices) {
  for (const name of VIEWS) {
    const matrix = matrices[name] ?? matrices.uncorrected;
    const before = shown.get(name);
    const entries = matrix.flat();
    const unchanged = (value, index) => Math.abs(value - entries[index]) <= SAME_MATRIX * Math.abs(entries[4]);
    if (before?.frame !== frame || !before.matrix.flat().every(unchanged)) draw(name, frame, matrix);
  }
}

// Look-up tables to apply after white balance, in order.
export function setTables(newTables) {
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

export function showErrors(errorsDeg, measuring) {
  const best = Math.min(...Object.values(errorsDeg).filter((error) => error !== null));
  for (const name of VIEWS) {
    const score = byId(name).querySelector(".score");
    const error = errorsDeg[name];
    score.hidden = false;
    score.querySelector("b").textContent = error === null ? (measuring && name === "ours" ? "…" : "–") : `${error.toFixed(1)}°`;
    byId(name).querySelector(".closest").hidden = errorsDeg.ours === null || error !== best;
  }
}

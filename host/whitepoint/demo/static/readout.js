// The figures, the status and the comparison with the reference light.

import { byId, kelvin, sentence, write } from "./dom.js";
import { cover } from "./views.js";

const TROUBLES = {
  measuring: ["Measuring"],
  unfamiliar: ["Unfamiliar light", "The estimate is rough."],
  picture_mismatch: ["Picture left out", "It disagrees with the sensor."],
  featureless: ["Featureless picture", "It shows too little to estimate from."],
  dark: ["Dark", "Too little light reaches the sensor."],
  clipped: ["Clipped", "Too bright even at the shortest exposure."],
  unsteady: ["Unsteady", "The light changed during the reading."],
  infrared: ["Infrared", "The sensor sees almost no visible light."],
  invalid: ["Invalid reading", "The board sent values that are not numbers."],
  impossible: ["Impossible reading", "No light gives these counts. Check the sensor and its calibration."],
  disconnected: ["Disconnected"],
  stopped: ["Stopped"],
  failed: ["Failed"],
};
// These pass by themselves, or still have an estimate, so they do not veil the picture.
const SLIGHT = ["unfamiliar", "picture_mismatch", "unsteady"];

// A figure comes in words, as the command line prints it.
function showFigure(name, { value = "–", spread = "", note = "" } = {}) {
  write(name, value);
  write(`${name}-detail`, `${spread} ${note}`.trim());
}

export function showStatus({ status, problem, studio }) {
  const [title, advice] = TROUBLES[status] ?? (status === "ok" ? [] : [status]);
  const trouble = Boolean(title) && status !== "measuring";
  write("status", trouble ? `▲ ${title}` : title ?? "● Live");
  byId("status").classList.toggle("trouble", trouble);
  // Nor is a picture veiled that is live without the sensor.
  const slight = SLIGHT.includes(status) || studio?.basis !== "held";
  cover("ours", trouble && title, problem ? sentence(problem) : advice, slight);
}

export function showFigures({ light, reading, studio, mode, calibrated }) {
  for (const { dataset: { figure: name, mode: onlyMode } } of document.querySelectorAll("[data-figure]")) {
    showFigure(name, name === "cct_k" && light && !light.cct_k ? { value: "No CCT" } : light?.figures[name]);
    byId(name).closest("div").hidden = Boolean(onlyMode) && onlyMode !== mode;
  }
  write("true-cct", studio?.truth?.cct_k ? `true ${kelvin(studio.truth.cct_k)}` : "");
  write("flicker", reading?.flicker ?? "–");
  write("calibration", calibrated ? "in use" : "none");
  write("exposure", reading?.exposure ?? "");
  byId("quality").hidden = mode !== "incident";
  write("why-no-index", light?.why_no_index ? sentence(light.why_no_index) : "");
  byId("save-spectrum").style.visibility = light ? "" : "hidden";
}

export function showReference({ light, reference, reference_modes: [storedMode] }) {
  byId("store-reference").disabled = !light;
  byId("reference-hint").hidden = Boolean(reference);
  write("reference-hint", storedMode
    ? `The stored light was measured in ${storedMode} mode. Switch back to compare with it, or store one in this mode.`
    : "Store a light, then see how another differs from it and which gel would match them.");
  for (const id of ["difference", "gel_maker"]) byId(id).hidden = !reference;
  byId("clear-reference").hidden = !storedMode;
  const { cct_k: cct, duv } = reference?.figures ?? {};
  write("reference-name", cct ? `◇ ${cct.value}, Duv ${duv.value}` : "");
  for (const { id } of byId("difference").querySelectorAll("span")) showFigure(id, reference?.difference[id]);
}

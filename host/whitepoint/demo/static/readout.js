// The figures, the status and the comparison with the reference light.

import { byId, kelvin, lux, sentence, signed, write } from "./dom.js";
import { cover } from "./views.js";

const TROUBLES = {
  starting: ["Starting", "Waiting for the first reading."],
  unfamiliar: ["Unfamiliar light", "The estimate is rough."],
  dark: ["Dark", "Too little light reaches the sensor."],
  clipped: ["Clipped", "Too bright even at the shortest exposure."],
  unsteady: ["Unsteady", "The light changed during the reading."],
  invalid: ["Invalid reading", "The board sent values that are not numbers."],
  impossible: ["Impossible reading", "No light gives these counts. Check the sensor and its calibration."],
  disconnected: ["Disconnected", "Plug the board in again, and the page carries on."],
  stopped: ["Stopped", "Run “whitepoint demo” again, and the page carries on."],
};
// These pass by themselves, so they do not veil the picture.
const SLIGHT = ["starting", "unfamiliar", "unsteady"];

const orDash = (value, format) => (value === null || value === undefined ? "–" : format(value));

export function showStatus(status, problem) {
  const [title, advice] = TROUBLES[status] ?? [];
  write("status", title ? `▲ ${title}` : "● Live");
  byId("status").classList.toggle("trouble", Boolean(title));
  const slight = SLIGHT.includes(status);
  cover("ours", title, slight ? advice : `${problem ? sentence(problem) : advice} The last good balance is held.`, slight);
}

export function showFigures({ light, reading, studio, mode, calibrated }) {
  write("cct", light && !light.cct_k ? "No CCT" : orDash(light?.cct_k, kelvin));
  write("true-cct", studio?.truth?.cct_k ? `true ${kelvin(studio.truth.cct_k)}` : "");
  write("duv", orDash(light?.duv, (duv) => signed(duv, 4)));
  write("tint", orDash(light?.tint, (tint) => signed(tint, 0)));
  write("bound", orDash(light?.uncertainty_deg, (angle) => `${angle.toFixed(1)}°`));
  write("level-name", mode === "incident" ? "Illuminance" : "Reflected");
  write("level", orDash(light?.lux, lux));
  write("flicker", orDash(light && reading?.flicker_hz, (hz) => (hz ? `${Math.round(hz)} Hz` : "none")));
  write("calibration", calibrated ? "in use" : "none");
  write("xy", orDash(light?.xy, (xy) => xy.map((value) => value.toFixed(4)).join(", ")));
  write("gains", orDash(light?.gains, ([red, , blue]) => `${red.toFixed(3)}, ${blue.toFixed(3)}`));
  byId("save-spectrum").style.visibility = light ? "" : "hidden";
  write("exposure", reading ? `gain ${reading.gain}× · ${Number(reading.integration_ms.toPrecision(3))} ms` : "");
}

export function showReference({ light, reference }) {
  byId("store-reference").disabled = !light;
  byId("reference-hint").hidden = Boolean(reference);
  for (const id of ["difference", "clear-reference", "gel-maker"]) byId(id).hidden = !reference;
  write("reference-name", reference?.cct_k ? `◇ ${kelvin(reference.cct_k)}, Duv ${signed(reference.duv, 4)}` : "");
  const difference = reference?.difference;
  write("mired", orDash(difference?.mired_shift, (shift) => `${signed(shift, 0)} mired`));
  write("duv-shift", orDash(difference?.duv_shift, (shift) => signed(shift, 4)));
  write("gel", difference ? gelAdvice(difference) : reference?.problem ? sentence(reference.problem) : "");
}

function gelAdvice({ gels, remaining_mired: remaining, tint_gels: tintGels }) {
  const names = (stack) => stack.map(([name]) => name).join(" + ");
  const warmth = gels.length ? `${names(gels)} (leaves\u00a0${signed(remaining, 0)})` : "No warming or cooling gel needed";
  return tintGels.length ? `${warmth}\nroughly ${names(tintGels)}` : warmth;
}

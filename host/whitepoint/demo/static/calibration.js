// The calibration dialog.

import { request } from "./api.js";
import { byId, write } from "./dom.js";

const dialog = byId("calibration-dialog");
const form = dialog.querySelector("form");

function report(text, isTable = false) {
  write("calibration-report", text);
  byId("calibration-report").classList.toggle("plain", !isTable);
}

async function calibrate(options) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    const { lines } = await (await request("calibration", options)).json();
    report(lines.join("\n"), lines.length > 1);
    form.reset();
  } catch (error) {
    report(`Not calibrated: ${error.message}`);
  }
  form.ariaBusy = "false";
}

byId("calibrate").onclick = () => dialog.showModal();
byId("close-calibration").onclick = () => dialog.close();
byId("uncalibrate").onclick = () => calibrate({ method: "DELETE" });
form.onsubmit = (event) => {
  event.preventDefault();
  report("Measuring; hold the sensor still…");
  calibrate({ method: "POST", body: new FormData(form) });
};

export function showCalibration({ calibrated, replaces_calibration: replaces }) {
  byId("uncalibrate").hidden = !calibrated;
  if (byId("replace")) byId("replace").hidden = !replaces;
}

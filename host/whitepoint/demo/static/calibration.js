// The calibration dialog.

import { request } from "./api.js";
import { byId, write } from "./dom.js";

const dialog = byId("calibration-dialog");
const form = dialog.querySelector("form");
const { spectrum: file, which } = form.elements; // the studio needs neither

function report(text, isTable = false) {
  write("calibration-report", text);
  byId("calibration-report").classList.toggle("plain", !isTable);
}

async function calibrate(options) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    const { lines } = await request("calibration", options);
    report(lines.join("\n"), lines.length > 1);
    form.reset();
    if (file) offerSpectra([]);
  } catch (error) {
    report(`The calibration is unchanged: ${error.message}`);
  }
  form.ariaBusy = "false";
}

function offerSpectra(names) {
  which.replaceChildren(...(names.length > 1 ? names : []).map((name) => new Option(name, name)));
  which.parentElement.hidden = names.length < 2;
  byId("remove-file").hidden = !file.files.length;
}

if (file) {
  file.onchange = async () => {
    const [chosen] = file.files;
    offerSpectra([]);
    report("");
    if (!chosen) return;
    const { names = [], message = "" } = await request("spectra", { method: "POST", body: new FormData(form) }).catch((error) => error);
    if (chosen !== file.files[0]) return;
    offerSpectra(names);
    report(message);
  };
  byId("remove-file").onclick = () => {
    file.value = "";
    file.onchange();
  };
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

// The live page: waits for each new state from the server, and hands it to the panels.

import { get, send } from "./api.js";
import { showCalibration } from "./calibration.js";
import { drawChannels, drawHistory, drawSpectrum } from "./charts.js";
import { drawChromaticity } from "./chromaticity.js";
import { announce, byId, reportingErrors, write } from "./dom.js";
import { showProfile, showVisibility } from "./perception.js";
import { showFigures, showReference, showStatus } from "./readout.js";
import { startStudio } from "./studio.js";
import { startWebcam } from "./webcam.js";

const RETRY_MS = 1000;
const setup = await get("setup");
const showPictures = (byId("studio") ? startStudio : startWebcam)(setup);
let state = null;
let settingsShown = "";
showProfile(setup.profile);

function show() {
  const { light, reading, studio, reference, recorded } = state;
  showStatus(state.status, state.problem);
  showFigures(state);
  showReference(state);
  showCalibration(state);
  showVisibility(state.visibility);
  drawChannels(setup, reading);
  drawSpectrum(setup, light, studio?.truth);
  drawChromaticity(setup, light, studio?.truth, reference);
  drawHistory(light);
  write("record", recorded === null ? "Record" : `■ Stop (${recorded})`);
  byId("record").classList.toggle("recording", recorded !== null);
  const settings = [state.mode, state.smooth, state.gel_maker];
  if (settingsShown !== String(settings)) {
    settingsShown = String(settings);
    byId("mode").querySelector(`[value=${state.mode}]`).checked = true;
    byId("smooth").checked = state.smooth;
    byId("gel-maker").value = state.gel_maker;
  }
}

const change = reportingErrors((fields) => send("PATCH", "settings", fields).catch((error) => {
  settingsShown = ""; // puts the refused control back
  throw error;
}));
byId("mode").onchange = ({ target }) => change({ mode: target.value });
byId("smooth").onchange = ({ target }) => change({ smooth: target.checked });
byId("gel-maker").onchange = ({ target }) => change({ gel_maker: target.value });
byId("store-reference").onclick = reportingErrors(() => send("PUT", "reference"));
byId("clear-reference").onclick = reportingErrors(() => send("DELETE", "reference"));
byId("message").querySelector("button").onclick = () => announce("");
byId("record").onclick = reportingErrors(async () => {
  if (state.recorded === null) return send("POST", "recording");
  const { readings, path } = await send("DELETE", "recording");
  announce(`Saved ${readings} readings in ${path}`, { download: true });
});

for (;;) {
  const next = await get(`state?after=${state?.version ?? -1}`).catch(() => null);
  // Another run of the command may have another board.
  if (next && next.run !== setup.run) location.reload();
  if (next?.run === setup.run) {
    if (next.recording_problem && next.recording_problem !== state?.recording_problem) announce(next.recording_problem);
    state = next;
    showPictures(state);
    show();
  } else {
    if (state) {
      state = { ...state, status: "stopped", problem: "", light: null, reading: null, version: -1 };
      show();
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// The live page: waits for each new state from the server, and hands it to the panels.

import { NO_ANSWER, request } from "./api.js";
import { showCalibration } from "./calibration.js";
import { drawChannels, drawHistory, drawSpectrum } from "./charts.js";
import { drawChromaticity } from "./chromaticity.js";
import { showControls } from "./controls.js";
import { chosenName, listPeople, showPerception } from "./perception.js";
import { showFigures, showReference, showStatus } from "./readout.js";
import { startStudio } from "./studio.js";
import { startWebcam } from "./webcam.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 15000; // a running server answers within a second, even with no news

// A state with every measurement taken out, for when no new one comes.
const stale = (state, problem) => ({
  ...state,
  stale: true,
  version: -1,
  status: problem === NO_ANSWER ? "stopped" : "failed",
  problem,
  light: null,
  reading: null,
  recorded: null,
  reference: state.reference && { ...state.reference, difference: {} },
  studio: state.studio && { ...state.studio, truth: null, measuring: false, basis: "held", errors_deg: {}, closest: null },
  visibility: state.visibility.map(({ what }) => ({ what, normal: null, personal: null, sentence: "" })),
});

const [setup] = await Promise.all([request("setup"), listPeople()]);
const showPictures = (setup.frame ? startStudio : startWebcam)(setup);

function show(state) {
  const { light, reading, studio, reference } = state;
  showPictures(state);
  showStatus(state);
  showFigures(state);
  showReference(state);
  showControls(state);
  showCalibration(state);
  showPerception(state);
  drawChannels(setup, reading);
  drawSpectrum(setup, light, studio?.truth);
  drawChromaticity(setup, light, studio?.truth, reference);
  drawHistory(light);
}

for (let state = null; ; ) {
  const askedFor = chosenName();
  const query = new URLSearchParams({ after: state?.version ?? -1, profile: askedFor });
  try {
    state = { ...(await request(`state?${query}`, { signal: AbortSignal.timeout(PATIENCE_MS) })), askedFor };
  } catch (error) {
    if (state) show((state = stale(state, error.message)));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    continue;
  }
  if (state.run !== setup.run) break; // another run of the command may have another board
  show(state);
}
location.reload();

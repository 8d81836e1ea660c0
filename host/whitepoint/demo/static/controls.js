// The settings that all tabs share, and the buttons for the reference light and recordings.

import { change, settled } from "./api.js";
import { announce, byId, choose, onSingleClick, reportingErrors, write } from "./dom.js";

let shown = null;

const set = reportingErrors((fields) => change("PATCH", "settings", fields));
for (const id of ["mode", "use", "gel_maker"]) byId(id).onchange = ({ target }) => set({ [id]: target.value });
byId("smooth").onchange = ({ target }) => set({ smooth: target.checked });
byId("store-reference").onclick = reportingErrors(() => change("PUT", "reference"));
byId("clear-reference").onclick = reportingErrors(() => change("DELETE", "reference"));
byId("message").querySelector("button").onclick = () => announce("");

onSingleClick("record", reportingErrors(async () => {
  if (!shown || !settled(shown)) return; // the button does not yet show the last click's effect
  const losesPicture = shown.studio && shown.use !== "sensor";
  const { saved } = await change(shown.recorded === null ? "POST" : "DELETE", "recording");
  if (saved) announce(saved, { download: true });
  else announce(losesPicture ? "A recording holds no pictures, so the sensor alone is used until it stops." : "");
}));

export function showControls(state) {
  const { recorded, recording_problem: problem } = state;
  if (problem && problem !== shown?.recording_problem) announce(problem);
  shown = state;
  for (const part of document.querySelectorAll(".needs-server")) part.inert = Boolean(state.stale);
  write("record", recorded === null ? "Record" : `■ Stop (${recorded})`);
  byId("record").classList.toggle("recording", recorded !== null);
  if (!settled(state)) return;
  for (const id of ["mode", "use"]) byId(id).querySelector(`[value=${state[id]}]`).checked = true;
  byId("smooth").checked = state.smooth;
  choose(byId("gel_maker"), state.gel_maker);
}

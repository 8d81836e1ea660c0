// What the person with the stored colour-vision profile can see, and the two switches.

import { newestOnly, request } from "./api.js";
import { byId, element, reportingErrors, write } from "./dom.js";
import { setTables } from "./views.js";

const SWITCHES = ["recolour", "simulate"]; // in the order in which they apply
const tables = new Map();

const applySwitches = newestOnly(reportingErrors(async () => {
  const wanted = SWITCHES.filter((id) => byId(id).checked);
  for (const id of wanted.filter((id) => !tables.has(id))) {
    tables.set(id, new Uint8Array(await (await request(`table/${id}`)).arrayBuffer()));
  }
  setTables(wanted.map((id) => tables.get(id)));
}));
for (const id of SWITCHES) byId(id).onchange = applySwitches;

export function showProfile({ name = "You", note, needs_recolouring: usable }) {
  for (const id of SWITCHES) Object.assign(byId(id), { checked: false, disabled: !usable });
  write("person", name);
  write("vision-note", note);
}

// Rounded down, so that "hidden" never reads 1.0.
const verdict = (steps) => (steps === null ? "–" : `${steps >= 1 ? "visible" : "hidden"} ${(Math.floor(steps * 10) / 10).toFixed(1)}`);

export function showVisibility(rows) {
  byId("visibility").tBodies[0].replaceChildren(...rows.map(({ what, normal, personal, sentence }) => {
    const row = Object.assign(element("tr", ""), { title: sentence });
    row.append(Object.assign(element("th", what), { scope: "row" }), element("td", verdict(normal)), element("td", verdict(personal)));
    return row;
  }));
}

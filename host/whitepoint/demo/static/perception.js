// Whose colour vision this tab shows, what they can see, and the two switches.
// The name is kept in the tab's address, so that neither a reload nor another tab can change it.

import { bytes, newestOnly, request } from "./api.js";
import { byId, element, reportingErrors, write } from "./dom.js";
import { setTables } from "./views.js";

const SWITCHES = ["recolour", "simulate"]; // in the order in which they apply
const chooser = byId("person-choice");
let shown = null;
let profile = { id: "", tables: new Map() };

export const chosenName = () => new URLSearchParams(location.search).get("profile") ?? "";

function chooseName(name) {
  const address = new URL(location);
  address.searchParams.set("profile", name);
  history.replaceState(null, "", address);
}

export async function listPeople() {
  const { names } = await request("people");
  if (names.length && !new URLSearchParams(location.search).has("profile")) chooseName(names[0]);
  // Stored names are the same in any letter case.
  const chosen = names.find((name) => name.toLowerCase() === chosenName().toLowerCase()) ?? chosenName();
  const offered = [...new Set(["", ...names, chosen])];
  if (JSON.stringify(offered) === JSON.stringify([...chooser.options].map(({ value }) => value))) return;
  chooser.replaceChildren(...offered.map((name) => new Option(name || "Nobody", name, false, name === chosen)));
  chooser.parentElement.hidden = offered.length < 2;
}

// A test may have been finished in another tab. A stopped server is reported by the next poll.
addEventListener("focus", () => listPeople().catch(() => {}));

chooser.onchange = () => {
  chooseName(chooser.value);
  if (shown) showPerception(shown);
};

const applySwitches = newestOnly(reportingErrors(async () => {
  const { name, tables } = profile;
  const wanted = () => SWITCHES.filter((id) => byId(id).checked);
  try {
    for (const id of wanted().filter((id) => !tables.has(id))) {
      tables.set(id, new Uint8Array(await bytes(`table/${id}?${new URLSearchParams({ profile: name })}`)));
    }
  } catch (error) {
    for (const id of wanted()) byId(id).checked = tables.has(id);
    throw error;
  } finally {
    setTables(wanted().map((id) => profile.tables.get(id)).filter(Boolean));
  }
}));
for (const id of SWITCHES) byId(id).onchange = applySwitches;

function showPerson({ name = "", created = "", note, needs_recolouring: usable }) {
  write("person", name && `${name}: `);
  write("vision-note", note);
  if (profile.id === name + created) return;
  profile = { id: name + created, name, tables: new Map() };
  for (const id of SWITCHES) Object.assign(byId(id), { checked: false, disabled: !usable });
  setTables([]);
}

// Rounded down, so that "hidden" never reads 1.0.
const verdict = (steps) => (steps === null ? "–" : `${steps >= 1 ? "visible" : "hidden"} ${(Math.floor(steps * 10) / 10).toFixed(1)}`);

export function showPerception(state) {
  shown = state;
  // A state from before the person was changed holds another person's figures.
  const theirs = state.askedFor === chosenName();
  showPerson(theirs ? state.person : { note: "" });
  byId("visibility").tBodies[0].replaceChildren(...state.visibility.map(({ what, normal, personal, sentence }) => {
    const row = Object.assign(element("tr", ""), { title: theirs ? sentence : "" });
    row.append(Object.assign(element("th", what), { scope: "row" }), element("td", verdict(normal)), element("td", verdict(theirs ? personal : null)));
    return row;
  }));
}

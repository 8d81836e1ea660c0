// The virtual studio's controls, and its pictures.

import { newestOnly, request, send } from "./api.js";
import { byId, lux, reportingErrors, write } from "./dom.js";
import { showErrors, showFrame } from "./views.js";

export function startStudio(setup) {
  const form = byId("studio");
  const { lamp, second_lamp, mix, log_lux, paint, plugged } = form.elements;
  let frame = null;
  let edits = 0;
  let editsSent = 0;
  let sentRevision = 0;

  const chosen = () => ({
    lamp: lamp.value,
    second_lamp: second_lamp.value,
    mix: mix.valueAsNumber,
    lux: { [log_lux.min]: 0, [log_lux.max]: setup.most_lux }[log_lux.value] ?? 10 ** log_lux.valueAsNumber,
    paint: paint.value,
    plugged: plugged.checked,
  });

  function label() {
    const settings = chosen();
    for (const [input, id, text] of [
      [mix, "mix-text", `${Math.round(100 * settings.mix)}%`],
      [log_lux, "lux-text", { 0: "off", [setup.most_lux]: "blinding" }[settings.lux] ?? lux(settings.lux)],
    ]) {
      write(id, text);
      input.setAttribute("aria-valuetext", text);
    }
    write("paint-text", settings.paint);
  }

  const submit = newestOnly(reportingErrors(async () => {
    const editsNow = edits;
    sentRevision = (await send("PATCH", "studio", chosen())).revision;
    editsSent = editsNow;
  }));

  form.addEventListener("input", ({ target }) => {
    if (target === second_lamp && !mix.valueAsNumber) mix.value = 0.5;
    edits++;
    label();
    submit();
  });

  // Follows another tab or a reload, but never pulls a control from under the hand.
  function follow({ settings, revision }) {
    if (edits !== editsSent || revision < sentRevision) return;
    for (const input of [lamp, second_lamp, mix]) {
      if (input.value !== String(settings[input.name])) input.value = settings[input.name];
    }
    paint.value = settings.paint;
    log_lux.value = settings.lux ? Math.log10(settings.lux) : log_lux.min;
    plugged.checked = settings.plugged;
    label();
  }

  const showPicture = newestOnly(async ({ picture, matrices }) => {
    const query = String(new URLSearchParams(picture));
    if (frame?.query !== query) {
      const linear = new Float32Array(await (await request(`frame?${query}`)).arrayBuffer());
      frame = { ...setup.frame, query, linear };
    }
    showFrame(frame, matrices);
  });

  return ({ studio, status }) => {
    follow(studio);
    showErrors(studio.errors_deg, studio.measuring && status !== "disconnected");
    showPicture(studio).catch(() => {}); // a stopped server is reported by the next poll
  };
}

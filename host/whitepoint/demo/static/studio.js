// The virtual studio's controls, and its pictures.

import { bytes, change, newestOnly, settled } from "./api.js";
import { byId, choose, lux, reportingErrors, write } from "./dom.js";
import { VIEWS, showBasis, showFrame, showScores } from "./views.js";

export function startStudio(setup) {
  const form = byId("studio");
  const { lamp, second_lamp, mix, log_lux, paint, plugged } = form.elements;
  let frame = null;
  let newest = null;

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

  const submit = newestOnly(reportingErrors(() => change("PATCH", "studio", chosen())));

  form.addEventListener("input", ({ target }) => {
    if (target === second_lamp && !mix.valueAsNumber) mix.value = 0.5;
    label();
    submit();
  });

  function follow(settings) {
    for (const input of [lamp, second_lamp, mix, paint]) choose(input, settings[input.name ?? "paint"]);
    log_lux.value = settings.lux ? Math.log10(settings.lux) : log_lux.min;
    plugged.checked = settings.plugged;
    label();
  }

  const queryOf = ({ picture }) => String(new URLSearchParams(picture));

  // Scores are shown only beside the picture that they are for.
  function draw() {
    const current = frame?.query === queryOf(newest);
    if (current) showFrame(frame, newest.matrices);
    showScores(current ? newest : { errors_deg: {}, measuring: newest.measuring });
    showBasis(newest.basis);
    return current;
  }

  const fetchFrame = newestOnly(async () => {
    const query = queryOf(newest);
    if (frame?.query === query) return;
    // A failure is tried again with the next state, and a stopped server is reported by the next poll.
    const pixels = await bytes(`frame?${query}`).catch(() => null);
    frame = pixels && { ...setup.frame, query, linear: new Float32Array(pixels) };
    for (const name of VIEWS) byId(name).classList.toggle("blank", !frame);
    draw();
  });

  return (state) => {
    newest = state.studio;
    if (settled(state)) follow(newest.settings);
    if (!draw()) fetchFrame();
  };
}

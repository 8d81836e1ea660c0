import { Plate } from "./plate.js";

const element = (id) => document.getElementById(id);
const slider = element("slider");
const gapButtons = [...document.querySelectorAll(".gap")];
const GAP_OF_KEY = { ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left" };
const STEP_OF_KEY = { ArrowLeft: -1, ArrowRight: 1 };
const PROMPT = "Slide right until you can just tell where the ring’s gap is, then press that arrow.";
const PROMPT_AT_END = "That is as far as it goes. If there is no ring, say so.";
// After a practice picture: by what it held, and then by the answer.
const FEEDBACK = {
  practice: {
    found: "That’s right.",
    missed: "Not quite: slide on until you are sure.",
    unseen: "That one did have a ring. Slide slowly, and look for dots of another colour.",
  },
  blank: {
    unseen: "That’s right: it was a check, with no ring.",
    missed: "That was a check, with no ring. When you see none, slide to the end and say so.",
  },
};
const COUNT = {
  practice: ({ number, of }) => `Practice ${number} of ${of}`,
  test: ({ number, of }) => `Picture ${number} of at most ${of}`,
  refining: ({ number, of }) => `Extra picture ${number} of ${of}`,
};

let trial, plate;
let busy = true;
let pointing = false; // the arrow keys name the gap, and no longer move the slider

const position = () => slider.valueAsNumber;
const atEnd = () => slider.value === slider.max;

function prompt() {
  if (atEnd()) return PROMPT_AT_END;
  if (!trial.practised) return PROMPT;
  const next = trial.stage === "practice" ? "Try another in the same way." : "Now the test itself, in the same way.";
  return `${FEEDBACK[trial.practised.kind][trial.practised.outcome]} ${next}`;
}

function showControls() {
  element("test").ariaBusy = busy;
  element("prompt").textContent = prompt();
  element("unseen").disabled = !atEnd();
  element("stage").classList.toggle("pointing", pointing);
  element("sliding-keys").hidden = pointing;
  element("pointing-keys").hidden = !pointing;
  for (const button of gapButtons) button.disabled = position() === 0;
}

function draw() {
  pointing = false;
  plate.draw(trial.ringRgb[0], trial.ringRgb[position()]);
  showControls();
}

function layOut() {
  plate = new Plate(element("dots"), trial.gap);
  draw();
}

function begin(next) {
  trial = next;
  busy = false;
  Object.assign(slider, { max: trial.ringRgb.length - 1, value: 0 });
  Object.assign(element("progress"), { max: trial.of, value: trial.number - 1 });
  element("count").textContent = COUNT[trial.stage](trial);
  element("light").hidden = !trial.lightChanged;
  layOut();
  slider.focus();
}

async function exchange(path, options) {
  busy = element("test").ariaBusy = true;
  let problem = "";
  try {
    const response = await fetch(path, options);
    const reply = await response.json();
    if (reply.finished || response.status === 404) return location.reload();
    if (response.ok) begin(reply);
    else problem = `That answer was not saved: ${reply.error}`;
  } catch {
    problem = "whitepoint is not answering. Earlier answers are safe: start it again, then repeat this one.";
  }
  Object.assign(element("problem"), { textContent: problem, hidden: !problem });
  busy = element("test").ariaBusy = false;
}

function answer(gap) {
  if (busy || (gap ? position() === 0 : !atEnd())) return;
  const body = JSON.stringify({ id: trial.id, position: position(), gap });
  exchange("answer", { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

let heldKey = null; // a key that has answered must come up before it moves the next slider

function onKey(event) {
  if (!trial || event.altKey || event.ctrlKey || event.metaKey) return;
  const { key } = event;
  if (key in GAP_OF_KEY) {
    event.preventDefault();
    if (busy || key === heldKey) return;
    if (pointing && !event.repeat) {
      heldKey = key;
      answer(GAP_OF_KEY[key]);
    } else if (!pointing && key in STEP_OF_KEY) {
      slider.stepUp(STEP_OF_KEY[key]);
      draw();
    }
  } else if (key === "Escape" || (key === "Enter" && !event.target.closest("a, button"))) {
    pointing = key === "Enter" && position() > 0;
    showControls();
  } else if (key.toLowerCase() === "n") {
    answer(null);
  }
}

slider.addEventListener("input", () => trial && draw());
element("unseen").addEventListener("click", () => answer(null));
for (const button of gapButtons) button.addEventListener("click", () => answer(button.dataset.gap));
addEventListener("keydown", onKey);
for (const release of ["keyup", "blur"]) addEventListener(release, () => (heldKey = null));
addEventListener("resize", () => trial && layOut());
exchange("trial");

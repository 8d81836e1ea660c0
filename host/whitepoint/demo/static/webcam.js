// The browser's webcam, corrected in linear light. The server finds the cast from a thumbnail.

import { newestOnly, send } from "./api.js";
import { Webcam } from "./camera.js";
import { decodeSrgb, diagonal } from "./colour.js";
import { announce, byId, onSingleClick, write } from "./dom.js";
import { VIEWS, placeInFrame, showBasis, showFrame } from "./views.js";

const LINEAR = Float32Array.from({ length: 256 }, (_, code) => decodeSrgb(code / 255));
const UNCHANGED = diagonal([1, 1, 1]);
const THUMBNAIL_WIDTH = 64;
const EASING_MS = 250; // a reading is up to this much older than the frame that it is compared with
const GREY_PATCH = 9; // pixels across, to average the noise away
const USABLE_GREY = [0.002, 0.97]; // linear; neither lost in rounding nor clipped

const OBSTACLES = {
  dark: "the picture is too dark",
  featureless: "the picture alone shows too little",
  incident: "the webcam's balance is unknown, and in incident mode the sensor does not face its scene",
  no_reading: "the sensor has no estimate",
  other_scene: "the sensor and the webcam seem to see different scenes",
  no_answer: "whitepoint does not answer",
};

// The mean of each channel over a square of a frame.
function meanOf({ width, linear }, left, top, size) {
  const sums = [0, 0, 0];
  for (let y = top; y < top + size; y++) {
    for (let at = 3 * (y * width + left), end = at + 3 * size; at < end; at++) sums[at % 3] += linear[at];
  }
  return sums.map((sum) => Number((sum / size ** 2).toFixed(5)));
}

function thumbnail(frame) {
  const size = Math.ceil(Math.max(frame.width, frame.height) / THUMBNAIL_WIDTH);
  const [width, height] = [frame.width, frame.height].map((length) => Math.floor(length / size));
  const pixel = (_, index) => meanOf(frame, (index % width) * size, Math.floor(index / width) * size, size);
  return { width, pixels: Array.from({ length: width * height }, pixel).flat() };
}

export function startWebcam() {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  let webcam = null;
  let frame = null;
  let frameRequest = 0;
  let serving = false;
  let cast = {}; // the server's last answer
  let correction = null; // eased towards that answer's matrix
  let drawnMs = 0;

  const greyKey = () => `grey for ${webcam.track.label}`;
  const storedGrey = () => JSON.parse(localStorage.getItem(greyKey()));
  const conditions = () => String([webcam.balance, cast.estimator]);

  function explain(note) {
    write("webcam-note", note);
    byId("webcam-start").hidden = Boolean(webcam);
    byId("webcam-grey").hidden = !webcam;
    byId("webcam-forget").hidden = !(webcam && storedGrey());
    for (const name of VIEWS) byId(name).classList.toggle("blank", !webcam);
    showBasis(cast.basis ?? "none");
  }

  function advice() {
    const obstacle = OBSTACLES[cast.obstacle];
    const click = ["dark", "no_answer"].includes(cast.obstacle) ? "" : " To remove a cast, click something grey in a picture.";
    if (!cast.matrix) return `Not correcting: ${obstacle}.${click}`;
    const lock = webcam.lockedK ? `is locked at ${webcam.lockedK} K` : webcam.balance ? "is frozen" : "cannot be locked";
    const grey = cast.basis === "grey" ? " The grey that you clicked sets the correction."
      : storedGrey() ? " The light has changed since you clicked a grey, so that is set aside."
      : " If a cast remains, click something grey in a picture.";
    return `Correcting${obstacle ? ` without the sensor: ${obstacle}` : ""}. The webcam's balance ${lock}.${grey}`;
  }

  const findCast = newestOnly(async () => {
    if (!frame) return;
    const [asked, stored] = [webcam, storedGrey()];
    const grey = stored && { ...stored, follows: Boolean(webcam.balance) && stored.conditions === conditions() };
    const found = serving && (await send("POST", "cast", { ...thumbnail(frame), locked_k: webcam.lockedK, grey }).catch(() => null));
    if (asked !== webcam) return;
    cast = found || { obstacle: "no_answer" };
    explain(advice());
  });

  function stop() {
    const stopping = webcam;
    video.cancelVideoFrameCallback(frameRequest);
    webcam = frame = correction = null;
    cast = {};
    return stopping?.close();
  }

  const start = newestOnly(async (deviceId) => {
    await stop();
    explain("Asking for the webcam…");
    byId("webcam-start").hidden = true;
    try {
      webcam = await Webcam.open(deviceId);
      video.srcObject = webcam.stream;
      await video.play();
    } catch (error) {
      await stop();
      return explain(`No webcam (${error.message || error.name}). The measurements below do not need one.`);
    }
    webcam.track.onended = async () => {
      await stop();
      explain("The webcam has stopped.");
    };
    explain("Looking for the cast…");
    drawFrames(performance.now());
    await listCameras(webcam.track.getSettings().deviceId);
  });

  async function listCameras(current) {
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    byId("webcam-choice").replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current)));
    byId("webcam-choice").hidden = cameras.length < 2;
  }

  function drawFrames(nowMs) {
    frameRequest = video.requestVideoFrameCallback(drawFrames);
    const { videoWidth: width, videoHeight: height } = video;
    if (!width) return;
    const sameSize = frame?.width === width && frame.height === height;
    if (!sameSize) Object.assign(context.canvas, { width, height });
    const linear = sameSize ? frame.linear : new Float32Array(width * height * 3);
    context.drawImage(video, 0, 0);
    const rgba = context.getImageData(0, 0, width, height).data;
    let red = 1, green = 1, blue = 1;
    for (let from = 0, to = 0; to < linear.length; from += 4, to += 3) {
      red += linear[to] = LINEAR[rgba[from]];
      green += linear[to + 1] = LINEAR[rgba[from + 1]];
      blue += linear[to + 2] = LINEAR[rgba[from + 2]];
    }
    const grey = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    const kept = correction ? Math.exp(-Math.abs(nowMs - drawnMs) / EASING_MS) : 0;
    correction = cast.matrix?.map((row, i) => row.map((value, j) => value + kept * ((correction?.[i][j] ?? 0) - value)));
    drawnMs = nowMs;
    frame = { width, height, linear };
    showFrame(frame, {
      uncorrected: UNCHANGED,
      grey_world: diagonal([grey / red, grey / green, grey / blue]),
      ours: correction ?? UNCHANGED,
    });
  }

  function takeGrey([x, y]) {
    const corner = (centre, length) => Math.min(Math.max(Math.round(centre - GREY_PATCH / 2), 0), length - GREY_PATCH);
    const rgb = meanOf(frame, corner(x, frame.width), corner(y, frame.height), GREY_PATCH);
    const usable = Math.min(...rgb) > USABLE_GREY[0] && Math.max(...rgb) < USABLE_GREY[1];
    announce(usable ? "" : "That spot is too dark, too bright or too colourful to be a grey. Choose another.");
    if (usable) localStorage.setItem(greyKey(), JSON.stringify({ rgb, white: cast.white, conditions: conditions() }));
    findCast();
  }

  for (const name of VIEWS) {
    const picture = byId(name).querySelector(".picture");
    picture.classList.add("clickable");
    picture.onclick = (click) => frame && takeGrey(placeInFrame(click, picture, frame));
  }
  byId("webcam-grey").onclick = () => frame && takeGrey([frame.width / 2, frame.height / 2]);
  byId("webcam-forget").onclick = () => {
    localStorage.removeItem(greyKey());
    findCast();
  };
  onSingleClick("webcam-start", () => start());
  byId("webcam-choice").onchange = ({ target }) => start(target.value);
  addEventListener("pagehide", stop);
  addEventListener("pageshow", ({ persisted }) => persisted && start());
  start();
  return ({ stale }) => {
    serving = !stale;
    findCast();
  };
}

// The browser's webcam, corrected in linear light. Its frames never leave the page.

import { apply, decodeSrgb, diagonal, multiply, xyzOf } from "./colour.js";
import { byId, write } from "./dom.js";
import { VIEWS, showFrame } from "./views.js";

const LOCK_K = 4600; // mid-way in mired between a bulb and the sky, so that neither clips a channel badly
const LOWEST_PLAUSIBLE_K = 1000;
const LINEAR = Float32Array.from({ length: 256 }, (_, code) => decodeSrgb(code / 255));
const PROCESSED = "Approximate: a webcam's frames are already processed.";

export function startWebcam(setup) {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  let track = null;
  let restore = null;
  let lightXy = null; // the last estimate
  let neutralXy = null; // the light that the camera shows as white
  let frameRequest = 0;

  async function lock() {
    const { whiteBalanceMode = [], colorTemperature: range } = track.getCapabilities?.() ?? {};
    if (!whiteBalanceMode.includes("manual")) return {};
    const { whiteBalanceMode: mode, colorTemperature } = track.getSettings();
    restore = { whiteBalanceMode: mode, ...(mode === "manual" && { colorTemperature }) };
    // Some cameras' "temperature" is not in kelvin, and some accept a setting and ignore it.
    const inKelvin = range?.min >= LOWEST_PLAUSIBLE_K;
    const step = range?.step || 1;
    const wantedK = inKelvin && Math.min(range.min + Math.max(0, Math.round((LOCK_K - range.min) / step)) * step, range.max);
    const wanted = { whiteBalanceMode: "manual", ...(inKelvin && { colorTemperature: wantedK }) };
    await track.applyConstraints({ advanced: [wanted] }).catch(() => {});
    const now = track.getSettings();
    const locked = now.whiteBalanceMode === "manual";
    return { locked, lockedK: locked && inKelvin && now.colorTemperature === wantedK && wantedK };
  }

  function stop() {
    const stopping = track;
    video.cancelVideoFrameCallback(frameRequest);
    // Many cameras keep a manual balance after the page has gone.
    const restored = restore ? stopping.applyConstraints({ advanced: [restore] }).catch(() => {}) : null;
    track = restore = null;
    return Promise.resolve(restored).then(() => stopping?.stop());
  }

  function explain(running, note) {
    write("webcam-note", note);
    byId("webcam-start").hidden = running;
    byId("webcam-neutral").hidden = !running;
    for (const name of VIEWS) byId(name).classList.toggle("blank", !running);
  }

  async function start(deviceId) {
    await stop();
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({
        video: { width: 720, height: 480, ...(deviceId && { deviceId: { exact: deviceId } }) },
      });
      [track] = video.srcObject.getVideoTracks();
      await video.play();
    } catch (error) {
      return explain(false, `No webcam (${error.message || error.name}). The measurements below do not need one.`);
    }
    track.onended = () => stop().then(() => explain(false, "The webcam has stopped."));
    const { locked, lockedK } = await lock();
    neutralXy = lockedK ? planckianXy(lockedK) : null;
    explain(true,
      lockedK ? `The webcam's white balance is locked at ${lockedK} K. ${PROCESSED}`
      : locked ? `The webcam's white balance is frozen, and the light at that moment is taken as its white. ${PROCESSED}`
      : "Only approximate: this browser cannot lock the webcam's white balance. The first light is taken as its white, " +
        "and if the webcam adjusts itself, changes are corrected twice. Switch its automatic balance off in its own settings.");
    await listCameras();
    drawFrames();
  }

  async function listCameras() {
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const current = track?.getSettings().deviceId;
    byId("webcam-choice").replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current)));
    byId("webcam-choice").hidden = cameras.length < 2;
  }

  function planckianXy(kelvin) {
    const misses = setup.locus_k.map((locusK) => Math.abs(1 / locusK - 1 / kelvin));
    return setup.locus_xy[misses.indexOf(Math.min(...misses))];
  }

  function adaptation() {
    neutralXy ??= lightXy;
    if (!lightXy) return null;
    const [from, to] = [lightXy, neutralXy].map((xy) => apply(setup.xyz_to_cones, xyzOf(xy)));
    const gains = diagonal(to.map((response, cone) => response / Math.max(from[cone], 0.02)));
    return multiply(setup.cones_to_srgb, multiply(gains, setup.srgb_to_cones));
  }

  let linear = new Float32Array();

  function drawFrames() {
    frameRequest = video.requestVideoFrameCallback(drawFrames);
    const { videoWidth: width, videoHeight: height } = video;
    if (!width) return;
    if (context.canvas.width !== width || linear.length !== width * height * 3) {
      Object.assign(context.canvas, { width, height });
      linear = new Float32Array(width * height * 3);
    }
    context.drawImage(video, 0, 0);
    const rgba = context.getImageData(0, 0, width, height).data;
    let red = 1, green = 1, blue = 1;
    for (let from = 0, to = 0; to < linear.length; from += 4, to += 3) {
      red += linear[to] = LINEAR[rgba[from]];
      green += linear[to + 1] = LINEAR[rgba[from + 1]];
      blue += linear[to + 2] = LINEAR[rgba[from + 2]];
    }
    const grey = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    showFrame({ width, height, linear }, {
      uncorrected: diagonal([1, 1, 1]),
      grey_world: diagonal([grey / red, grey / green, grey / blue]),
      ours: adaptation(),
    });
  }

  byId("webcam-start").onclick = () => start();
  byId("webcam-choice").onchange = ({ target }) => start(target.value);
  byId("webcam-neutral").onclick = () => (neutralXy = lightXy);
  addEventListener("pagehide", stop);
  start();
  return ({ light }) => (lightXy = light?.xy ?? lightXy);
}

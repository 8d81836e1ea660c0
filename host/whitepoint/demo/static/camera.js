// Opens a webcam, locks its white balance where that is possible, and gives it back as it was.

const LOCK_K = 4600; // mid-way in mired between a bulb and the sky, so that neither clips a channel badly
const LOWEST_PLAUSIBLE_K = 1000;

export class Webcam {
  static async open(deviceId) {
    const stream = await navigator.mediaDevices.getUserMedia({
      video: { width: 720, height: 480, ...(deviceId && { deviceId: { exact: deviceId } }) },
    });
    const webcam = new Webcam(stream);
    await webcam.#lock();
    return webcam;
  }

  lockedK = null;
  // Equal for as long as the balance stays the same; null if the webcam may change it.
  balance = null;
  #restore = null;

  constructor(stream) {
    this.stream = stream;
    [this.track] = stream.getVideoTracks();
  }

  async #lock() {
    const { track } = this;
    const { whiteBalanceMode = [], colorTemperature: range } = track.getCapabilities?.() ?? {};
    if (!whiteBalanceMode.includes("manual")) return;
    const { whiteBalanceMode: mode, colorTemperature } = track.getSettings();
    // A reload may not leave time to unlock it, so the tab remembers the setting from before the first lock.
    const key = `balance of ${track.label}`;
    this.#restore = JSON.parse(sessionStorage.getItem(key)) ?? { whiteBalanceMode: mode, ...(mode === "manual" && { colorTemperature }) };
    sessionStorage.setItem(key, JSON.stringify(this.#restore));
    // Some cameras' "temperature" is not in kelvin, and some accept a setting and ignore it.
    const inKelvin = range?.min >= LOWEST_PLAUSIBLE_K;
    const step = range?.step || 1;
    const wantedK = inKelvin && Math.min(range.min + Math.max(0, Math.round((LOCK_K - range.min) / step)) * step, range.max);
    await this.#apply({ whiteBalanceMode: "manual", ...(inKelvin && { colorTemperature: wantedK }) });
    const now = track.getSettings();
    if (now.whiteBalanceMode !== "manual") return;
    if (inKelvin && now.colorTemperature === wantedK) this.lockedK = wantedK;
    this.balance = this.lockedK ?? crypto.randomUUID();
  }

  #apply(settings) {
    return this.track.applyConstraints({ advanced: [settings] }).catch(() => {});
  }

  // Many cameras keep a manual balance after the page has gone.
  async close() {
    if (this.#restore) await this.#apply(this.#restore);
    this.track.stop();
  }
}

// Requests to the local server. A failure becomes an Error that carries a sentence for the user.

export const NO_ANSWER = "whitepoint does not answer; run “whitepoint demo” again, and the page carries on";

export async function request(path, options, read = (response) => response.json()) {
  const silent = () => Promise.reject(new Error(NO_ANSWER));
  const response = await fetch(`/api/${path}`, options).catch(silent);
  if (response.ok) return read(response).catch(silent);
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `the request failed with status ${response.status}`);
}

export const bytes = (path) => request(path, {}, (response) => response.arrayBuffer());

export const send = (method, path, fields = {}) =>
  request(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) });

let pending = 0;
let changedVersion = 0;

// Asks the server to change something that a control shows.
export async function change(method, path, fields) {
  pending++;
  try {
    const reply = await send(method, path, fields);
    changedVersion = Math.max(changedVersion, reply.version);
    return reply;
  } finally {
    pending--;
  }
}

// Whether a state has all this tab's changes in it. Controls follow only such a state: that puts back
// what was refused, and never pulls a control from under the hand.
export const settled = (state) => !pending && (state.stale || state.version >= changedVersion);

// Runs `job` one call at a time; calls made meanwhile collapse into the newest.
export function newestOnly(job) {
  let running = false;
  let waiting = null;
  return async (...values) => {
    waiting = values;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await job(...next);
      }
    } finally {
      running = false;
    }
  };
}

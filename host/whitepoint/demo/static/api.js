// Requests to the local server. A refusal becomes an Error that carries the server's sentence.

export async function request(path, options) {
  const response = await fetch(`/api/${path}`, options);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const get = async (path) => (await request(path)).json();

export const send = async (method, path, fields = {}) =>
  (await request(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) })).json();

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

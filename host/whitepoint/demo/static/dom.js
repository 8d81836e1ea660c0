// Text reaches the page only through textContent, so it stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Unchanged text is left alone, or a screen reader would announce it again.
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function announce(text, { download = false } = {}) {
  const [words, link] = byId("message").children;
  byId("message").hidden = !text;
  words.textContent = text;
  link.hidden = !download;
}

export const reportingErrors = (action) => (...values) => action(...values).catch((error) => announce(sentence(error.message)));

export function signed(value, digits) {
  const size = Math.abs(value).toFixed(digits);
  return (Number(size) === 0 ? "" : value < 0 ? "−" : "+") + size;
}

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
export const kelvin = (value) => `${Math.round(value / 10) * 10} K`;
export const lux = (value) => `${value.toLocaleString("en", { maximumSignificantDigits: 2 })} lx`;

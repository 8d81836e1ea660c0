// Text reaches the page only through textContent, so it stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Unchanged text is left alone, or a screen reader would announce it again.
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// Setting a list to the value that it has would close it.
export function choose(input, value) {
  if (input.value !== String(value)) input.value = value;
}

// The second half of a double click would undo or repeat the first.
export function onSingleClick(id, action) {
  byId(id).onclick = ({ detail }) => detail > 1 || action();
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

export const sentence = (text) => `${text.replace(/^(?!whitepoint)./, (first) => first.toUpperCase())}.`;
export const kelvin = (value) => `${Math.round(value)} K`;
export const lux = (value) => `${value.toLocaleString("en", { maximumSignificantDigits: 2 })} lux`;

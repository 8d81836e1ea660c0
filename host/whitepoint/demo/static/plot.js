// Axes and marks in an SVG element, in its own pixels, so that text keeps its size at any width.

export function node(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// Round numbers within a range, about `count` of them.
export function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

export class Plot {
  constructor(svg, xRange, yRange, { left = 0, right = 0, bottom = 16 } = {}) {
    const { width, height } = svg.getBoundingClientRect();
    Object.assign(this, { svg, xRange, yRange, left, right: width - right, top: 4, bottom: height - bottom });
    svg.replaceChildren();
  }

  x(value) {
    return this.left + ((value - this.xRange[0]) / (this.xRange[1] - this.xRange[0])) * (this.right - this.left);
  }

  y(value) {
    return this.bottom - ((value - this.yRange[0]) / (this.yRange[1] - this.yRange[0])) * (this.bottom - this.top);
  }

  add(tag, attributes, text) {
    return this.svg.appendChild(node(tag, attributes, text));
  }

  // A point whose y is null leaves a gap.
  line(points, style = "") {
    const steps = points.map(([x, y], index) =>
      y === null ? "" : `${index && points[index - 1][1] !== null ? "L" : "M"}${this.x(x).toFixed(1)} ${this.y(y).toFixed(1)}`);
    return this.add("path", { d: steps.join(""), class: style });
  }

  text(x, y, words, style = "") {
    this.add("text", { x, y, class: style }, words);
  }

  xAxis(values, format = String) {
    for (const value of values) {
      this.line(this.yRange.map((y) => [value, y]), "grid");
      this.text(this.x(value), this.bottom + 13, format(value));
    }
  }

  yAxis(values, format = String) {
    for (const value of values) {
      this.line(this.xRange.map((x) => [x, value]), "grid");
      this.text(this.left - 5, this.y(value) + 3.5, format(value), "end");
    }
  }

  empty(words) {
    this.text((this.left + this.right) / 2, (this.top + this.bottom) / 2, words, "empty");
  }

  describe(words) {
    this.svg.setAttribute("aria-label", words);
  }
}

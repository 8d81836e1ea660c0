import { Plate } from "./plate.js";

// Lighter as well as another colour, so that everyone sees it.
new Plate(document.getElementById("example"), "right").draw([0.14, 0.14, 0.14], [0.85, 0.6, 0.12]);

// A double click must not start two tests.
const form = document.querySelector(".start");
form.addEventListener("submit", () => (form.querySelector("button").disabled = true));
addEventListener("pageshow", () => (form.querySelector("button").disabled = false));

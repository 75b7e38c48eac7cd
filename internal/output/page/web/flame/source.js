// The annotated source of the chosen function.
import { element } from "waitall/dom.js";
import { card, note, valueCell, warning } from "waitall/profile/cells.js";
import { comparing, functions, pick, profiles, sideTitles, total } from "waitall/profile/model.js";

/** @import {Metric} from "waitall/types/profile.js" */

/** As in source.go, which quotes so many lines on either side of one with a value. */
const CONTEXT_LINES = 4;
const flavours = /** @type {const} */ (["e", "i"]);

/**
 * @param {import("waitall/types/profile.js").Source} source
 * @param {number} place The function's. Only its own values are shown, whatever else the file holds.
 * @param {Metric} metric
 * @param {number[]} largest Its largest exclusive and inclusive value on any line.
 * @param {number} hotPercent
 */
function listing({ path, problem, functions, text }, place, metric, largest, hotPercent) {
  const own = new Map(functions[place].map((line) => [line.n, line]));
  const near = [...own.keys()].flatMap((n) => Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, i) => n - CONTEXT_LINES + i));
  const numbers = [...new Set(near)].filter((n) => own.has(n) || n in text).sort((a, b) => a - b);
  const body = element("tbody");
  numbers.forEach((n, i) => {
    const values = flavours.map((flavour) => pick(own.get(n)?.[flavour], metric));
    const hot = values.some((value, column) => value > 0 && 100 * value >= hotPercent * largest[column]);
    const classes = [hot ? "hot" : "", i > 0 && numbers[i - 1] < n - 1 ? "after-gap" : ""];
    body.append(
      element(
        "tr",
        { class: classes.join(" ").trim(), "data-line": `${n}` },
        element("td", hot ? { title: "A hot line" } : {}, hot ? "##" : ""),
        ...values.map((value) => (value ? valueCell(value, largest[1], metric) : element("td"))),
        element("td", { class: "number profile-zero" }, `${n}`),
        element("td", { class: "text" }, text[n] ?? ""),
      ),
    );
  });
  const head = element("tr", {}, element("td"), ...["Excl.", "Incl.", "Line"].map((title) => element("th", { class: "number" }, title)), element("td"));
  const table = element("div", { class: "flame-source", tabindex: "0", role: "region", "aria-label": path }, element("table", {}, element("thead", {}, head), body));
  return [note(element("code", {}, path)), problem ? warning(problem) : "", own.size > 0 ? table : ""];
}

/**
 * @param {string} name
 * @param {number} side
 * @param {Metric} metric
 */
export function sourceCard(name, side, metric) {
  const title = comparing ? `Source of the ${sideTitles[side].toLowerCase()} run` : "Source";
  const { sources, sourcesOmitted, hotPercent } = profiles[side];
  const place = functions.get(name)?.places[side];
  if (name === total.name) return card(title, note("Choose a function to see its lines."));
  if (place === undefined) return card(title, note("The page has no values for this function in this run."));
  const files = sources.filter((source) => source.functions[place]);
  if (files.length === 0 && name.startsWith("MPI_")) return card(title, note("Choose one of its callers to see the lines that call it."));
  if (files.length === 0 && sourcesOmitted > 0) return card(title, note("The page had room for the hottest files only; erprint -source shows any."));
  if (files.length === 0) return card(title, note("No lines were recorded for this function. Only code that is compiled with -g has any."));
  const lines = files.flatMap((source) => source.functions[place]);
  const largest = flavours.map((flavour) => lines.reduce((most, line) => Math.max(most, pick(line[flavour], metric)), 0));
  return card(title, ...files.flatMap((source) => listing(source, place, metric, largest, hotPercent)));
}

/**
 * Scrolls each listing to its first hot line.
 * @param {HTMLElement} within
 */
export function revealHotLines(within) {
  for (const frame of within.querySelectorAll(".flame-source")) {
    const hot = frame.querySelector("tr.hot");
    if (hot instanceof HTMLElement) frame.scrollTop = hot.offsetTop - frame.clientHeight / 2;
  }
}

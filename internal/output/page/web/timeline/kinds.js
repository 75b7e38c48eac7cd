// What a thread can be doing, in the order of internal/output/page/timeline/kinds.go, and the colour of each.
import { colour } from "waitall/theme.js";

export const kinds = ["Computing", "Send", "Receive", "Completion", "Collective", "File, one-sided", "Other MPI", "Waiting"];
export const computing = 0;
export const waiting = kinds.length - 1;

/** @param {number} kind */
export const kindProperty = (kind) => `--timeline-${kind}`;

/** @param {string} property a custom property that holds #rrggbb */
const channels = (property) => [1, 3, 5].map((at) => parseInt(colour(property).slice(at, at + 2), 16));

/** Reads the colours of the present theme. */
export function readPalette() {
  return {
    kinds: kinds.map((_, kind) => channels(kindProperty(kind))),
    stripe: channels("--timeline-stripe"),
    blank: channels("--card"),
    card: colour("--card"),
    ink: colour("--ink"),
    muted: colour("--muted"),
    rule: colour("--rule"),
    inner: colour("--timeline-inner"),
    lines: ["--blue", "--orange", "--green", "--purple", "--sky", "--vermilion"].map(colour),
  };
}

/** @typedef {ReturnType<typeof readPalette>} Palette */

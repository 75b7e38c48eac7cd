// What a thread can be doing, in the order of internal/output/page/timeline/kinds.go, and the colour of each.
import { colour } from "waitall/theme.js";

export const kinds = [
  "Computing", "Send", "Receive", "Completion", "Collective", "File, one-sided", "Other MPI", "Waiting",
  "Blocked", "Waiting for a core", "OpenMP wait",
];
export const [computing, collective, otherMPI, waiting, blocked, descheduled, waitingInOpenMP] = [0, 4, 6, 7, 8, 9, 10];

/** The kinds that samples tell from computing. */
export const sampledKinds = [blocked, descheduled, waitingInOpenMP];

/**
 * Says which pixels bear a kind's mark, which repeats after so many. timeline.css draws the same in the legend.
 * @type {Partial<Record<number, (x: number, y: number, period: number) => boolean>>}
 */
export const patterns = {
  [waiting]: (x, y, period) => (x + y) % period < period / 3,
  [blocked]: (_, y, period) => y % period < period / 3,
  [descheduled]: (x, y, period) => x % period < period / 2 && y % period < period / 2,
  [waitingInOpenMP]: (x, y, period) => (x + (period - 1) * y) % period < period / 3,
};

/** @param {number} kind */
const kindProperty = (kind) => `--timeline-${kind}`;

/**
 * Returns the attributes that give an element a kind's colour and pattern.
 * @param {number} kind
 */
export const kindLook = (kind, classes = "") => ({ class: `${classes} timeline-kind-${kind}`, style: `background-color: var(${kindProperty(kind)})` });

/** @param {string} property a custom property that holds #rrggbb */
const channels = (property) => [1, 3, 5].map((at) => parseInt(colour(property).slice(at, at + 2), 16));

/** Reads the colours of the present theme. */
export function readPalette() {
  return {
    kinds: kinds.map((_, kind) => channels(kindProperty(kind))),
    marks: kinds.map((_, kind) => channels(kindProperty(kind) + (patterns[kind] ? "-mark" : ""))),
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

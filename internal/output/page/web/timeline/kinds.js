// What a thread can be doing, in the order of internal/output/page/timeline/kinds.go, and the colour of each.
import { colour } from "waitall/theme.js";

export const kinds = [
  "Computing", "Send", "Receive", "Completion", "Collective", "File, one-sided", "Other MPI", "Waiting",
  "Blocked", "Waiting for a core", "OpenMP wait",
];
export const [computing, collective, otherMPI, waiting, blocked, descheduled, waitingInOpenMP] = [0, 4, 6, 7, 8, 9, 10];

export const callKinds = [1, 2, 3, collective, 5, otherMPI];

/** After the kinds come the parts of computing: each function that has a colour, and then all others. */
export const [firstFunction, mostFunctions] = [kinds.length, 8];
export const otherFunctions = firstFunction + mostFunctions;
export const functionKinds = Array.from({ length: mostFunctions }, (_, i) => firstFunction + i);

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

/**
 * Returns black or white, whichever has more contrast with a colour. By WCAG's formula that is at least 4.58.
 * @param {number[]} ground
 */
function inkOn(ground) {
  const light = [0.2126, 0.7152, 0.0722].reduce((sum, weight, c) => sum + weight * ((ground[c] / 255 + 0.055) / 1.055) ** 2.4, 0);
  return light > 0.179 ? "#000000" : "#ffffff";
}

/**
 * Reads the colours of the present theme.
 * @param {boolean} functions whether the colours go to functions, which leaves grey for all calls
 */
export function readPalette(functions) {
  const drawnAs = [...kinds.keys(), ...functionKinds].map((kind) => (functions && callKinds.includes(kind) ? otherMPI : kind));
  const colours = drawnAs.map((kind) => channels(kindProperty(kind)));
  return {
    kinds: colours,
    marks: drawnAs.map((kind) => channels(kindProperty(kind) + (patterns[kind] ? "-mark" : ""))),
    /** The colour of text on each kind. */
    texts: colours.map((ground, kind) => (kind === computing ? colour("--muted") : inkOn(ground))),
    blank: channels("--card"),
    card: colour("--card"),
    ink: colour("--ink"),
    muted: colour("--muted"),
    rule: colour("--rule"),
    inner: colour("--timeline-inner"),
  };
}

/** @typedef {ReturnType<typeof readPalette>} Palette */

// Reads the data that erprint put in the page.

/**
 * The declarations in types/ are generated from the Go types.
 * @import {Profile} from "waitall/types/profile.js"
 * @import {Timeline} from "waitall/types/timeline.js"
 * @import {Section as Traffic} from "waitall/types/traffic.js"
 * @typedef {{sides: string, profile: Profile, timeline: Timeline, communication: Traffic}} Sections
 */

const parsed = new Map();

/**
 * Returns a section's data: one entry, or the base's and the new side's in a comparison.
 * @template {keyof Sections} Name
 * @param {Name} name
 * @returns {Sections[Name][]}
 */
export function section(name) {
  const parts = parsed.get(name) ?? JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "[]");
  parsed.set(name, parts);
  return parts;
}

/** The name of each side. */
export const sides = section("sides");

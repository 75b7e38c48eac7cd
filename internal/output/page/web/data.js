// Reads the data that erprint put in the page.

/** @type {Map<string, unknown[]>} */
const parsed = new Map();

/**
 * Returns a section's data: one entry, or the base's and the new side's in a comparison.
 * @param {string} name
 * @returns {unknown[]}
 */
export function section(name) {
  const parts = parsed.get(name) ?? JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "[]");
  parsed.set(name, parts);
  return parts;
}

/** The name of each side. */
export const sides = /** @type {string[]} */ (section("sides"));

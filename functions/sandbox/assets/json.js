// JSON whose numbers keep their digits.

/** @typedef {Record<string, any>} Json */

/** Browsers without these round as usual. */
const { rawJSON, isRawJSON } =
  /** @type {{rawJSON?: (text: string) => unknown, isRawJSON?: (value: unknown) => boolean}} */ (JSON);

/**
 * Like `JSON.parse`, but `JSON.stringify` writes each number back as it was.
 * @param {string} text
 */
export function parseExactly(text) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context && rawJSON ? rawJSON(context.source) : value;
  return JSON.parse(text, keepDigits);
}

/**
 * JSON Schema's name for the type of a value from either parser.
 * @param {unknown} value
 */
export function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return isRawJSON?.(value) ? "number" : typeof value;
}

/**
 * Whether two values are the same, whatever the order of their keys.
 * @param {unknown} one
 * @param {unknown} other
 */
export function areEqual(one, other) {
  /** @type {(key: string, value: any) => unknown} */
  const sorted = (_, value) =>
    typeOf(value) === "object"
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}

/** @param {unknown} value */
export const labelOf = (value) => (typeof value === "string" && value !== "" ? value : JSON.stringify(value));

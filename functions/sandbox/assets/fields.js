// A form made from a JSON Schema. It checks next to nothing: the proxy's refusal is worth seeing.

import { parseExactly } from "./api.js";
import { element } from "./dom.js";

/**
 * @typedef {import("./api.js").Json} Json
 * @typedef {object} Field
 * @property {HTMLElement} view
 * @property {() => unknown} read Gives `undefined` when left blank, and throws on unreadable text.
 */

/** Deeper objects, and so recursive ones, are typed as JSON. */
const MAX_LEVELS = 3;
const MAX_INDIRECTIONS = 8;

/**
 * @param {Json} root A tool's `inputSchema`.
 * @returns {Field}
 */
export function formFor(root) {
  return objectField(simplify(root, root), { root, path: [], required: true });
}

/** @typedef {{root: Json, path: string[], required: boolean}} Place */

/**
 * Follows `$ref`, merges `allOf`, and looks through "or null".
 * @param {unknown} given
 * @param {Json} root
 * @returns {Json}
 */
function simplify(given, root, budget = { left: MAX_INDIRECTIONS }) {
  const { $ref, allOf = [], anyOf, oneOf, ...schema } = /** @type {Json} */ (Object(given));
  /** @type {Json[]} */
  const branches = (anyOf ?? oneOf ?? []).filter((/** @type {Json} */ one) => one.type !== "null");
  const parts = [...allOf];
  if ($ref) parts.push(resolve($ref, root));
  if (branches.length === 1) parts.push(branches[0]);
  else if (branches.length > 1 && branches.every((one) => one.const !== undefined)) {
    schema.enum = branches.map((one) => one.const);
  }
  if (schema.const !== undefined) schema.enum = [schema.const];
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  if (types.length === 1) schema.type = types[0];

  let merged = schema;
  for (const part of parts) {
    if (budget.left-- <= 0) break;
    const inner = simplify(part, root, budget);
    merged = {
      ...inner,
      ...merged,
      properties: { ...inner.properties, ...merged.properties },
      required: [inner.required ?? [], merged.required ?? []].flat(),
    };
  }
  return merged;
}

/** @param {string} reference @param {Json} root */
function resolve(reference, root) {
  const keys = decodeURIComponent(reference).split("/").slice(1);
  return keys.reduce((at, key) => at?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

/** @param {Json} schema @param {Place} place @returns {Field} */
function objectField(schema, place) {
  const fields = Object.entries(schema.properties ?? {}).map(([name, inner]) => {
    const required = [schema.required].flat().includes(name);
    const inside = { root: place.root, path: [...place.path, name], required };
    return { name, ...field(simplify(inner, place.root), inside) };
  });
  return {
    view: element("div", { className: "stack tight" }, ...fields.map(({ view }) => view)),
    read() {
      const entries = fields.map(({ name, read }) => [name, read()]);
      const given = entries.filter(([, value]) => value !== undefined);
      return given.length > 0 || place.required ? Object.fromEntries(given) : undefined;
    },
  };
}

/** @param {Json} schema @param {Place} place @returns {Field} */
function field(schema, place) {
  const title = [place.path.at(-1) ?? "", place.required ? "" : element("small", {}, " optional")];
  const help = schema.description ? element("small", {}, schema.description) : "";
  if (Object.keys(schema.properties ?? {}).length > 0 && place.path.length < MAX_LEVELS) {
    // A required object inside an optional one must not make that one appear.
    const { view, read } = objectField(schema, { ...place, required: place.required && place.path.length === 1 });
    const legend = element("legend", {}, ...title);
    return { view: element("fieldset", { className: "stack tight" }, legend, help, view), read };
  }
  const { input, parse, expected } = control(schema, place.root);
  const name = place.path.join(".");
  Object.assign(input, { name, required: place.required });
  if (schema.default != null && !(input instanceof HTMLSelectElement)) {
    input.placeholder = `Default: ${labelOf(schema.default)}`;
  }
  return {
    view: element("label", { className: "field" }, element("span", {}, ...title), input, help),
    read() {
      try {
        return input.value === "" ? undefined : parse(input.value);
      } catch {
        input.focus();
        throw new Error(`${name} must be ${expected}.`);
      }
    },
  };
}

/**
 * @typedef {object} Control
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} input
 * @property {(text: string) => unknown} parse
 * @property {string} [expected] What `parse` takes, if it can throw.
 *
 * @param {Json} schema
 * @param {Json} root
 * @returns {Control}
 */
function control(schema, root) {
  /** @type {unknown[] | undefined} */
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const blank = schema.default == null ? "" : `Default: ${labelOf(schema.default)}`;
    const options = choices.map((choice) => new Option(labelOf(choice), JSON.stringify(choice)));
    return { input: element("select", {}, new Option(blank, ""), ...options), parse: JSON.parse };
  }
  if (schema.type === "string") {
    const type = schema.format === "date" ? "date" : "text";
    return { input: element("input", { type }), parse: (text) => text };
  }
  if (schema.type === "integer" || schema.type === "number") {
    return { input: element("input", { type: "text" }), parse: parseExactly, expected: "a number" };
  }
  if (schema.type === "array" && simplify(schema.items, root).type === "string") {
    const input = element("textarea", { rows: 2, placeholder: "One on each line" });
    return { input, parse: (text) => text.split("\n").filter((line) => line.trim() !== "") };
  }
  const placeholder = typeof schema.type === "string" ? `A JSON ${schema.type}` : "JSON";
  const input = element("textarea", { className: "mono", rows: 3, spellcheck: false, placeholder });
  return { input, parse: parseExactly, expected: "valid JSON; a string needs its quotes" };
}

/** @param {unknown} value */
const labelOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

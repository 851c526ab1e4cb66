// Reads a JSON Schema as the forms that a value can take.

import { areEqual, labelOf, typeOf } from "./json.js";

/** @typedef {import("./json.js").Json} Json */

/** A schema may refer to itself, and its unions multiply. */
const MAX_STEPS = 200;
const MAX_VARIANTS = 40;
const ANY_TYPE = ["string", "number", "boolean", "null"];

/**
 * The alternatives that `schema` allows, each with one `type` or an `enum`, and with `$ref`, `allOf`,
 * `anyOf` and `oneOf` worked in.
 * @param {unknown} schema
 * @param {Json} root
 * @returns {Json[]}
 */
export function variantsOf(schema, root) {
  const all = expand(schema, root, { left: MAX_STEPS }).flatMap(byType);
  // A union of constants is one choice.
  const choices = all.filter((variant) => variant.enum);
  const merged = choices.length > 0 ? [{ ...choices[0], enum: choices.flatMap((variant) => variant.enum) }] : [];
  /** @type {Json[]} */
  const variants = [...merged, ...all.filter((variant) => !variant.enum)];
  return variants.sort((one, other) => Number(one.type === "null") - Number(other.type === "null"));
}

/** @param {unknown} given @param {Json} root @param {{left: number}} budget @returns {Json[]} */
function expand(given, root, budget) {
  const { $ref, allOf, anyOf, oneOf, ...own } = /** @type {Json} */ (Object(given));
  if (budget.left-- <= 0) return [own];
  const parts = [...listOf(allOf).map((part) => [part]), listOf(anyOf), listOf(oneOf)];
  if (typeof $ref === "string") parts.push([resolve($ref, root)]);
  let variants = [own];
  for (const branches of parts.filter((part) => part.length > 0)) {
    const inner = branches.flatMap((branch) => expand(branch, root, budget));
    variants = variants.flatMap((outer) => inner.map((one) => merge(outer, one))).slice(0, MAX_VARIANTS);
  }
  return variants;
}

/** @param {Json} outer @param {Json} inner */
function merge(outer, inner) {
  const properties = { ...outer.properties };
  for (const [name, schema] of Object.entries(inner.properties ?? {})) {
    properties[name] = Object.hasOwn(properties, name) ? { allOf: [properties[name], schema] } : schema;
  }
  const required = [...listOf(outer.required), ...listOf(inner.required)];
  return { ...inner, ...outer, type: inner.type ?? outer.type, properties, required };
}

/** @param {Json} schema @returns {Json[]} */
function byType(schema) {
  if (schema.const !== undefined) return [{ ...schema, enum: [schema.const] }];
  if (Array.isArray(schema.enum)) return [schema];
  const implied = propertiesOf(schema).length > 0 ? "object" : schema.items && "array";
  return [schema.type ?? implied ?? ANY_TYPE].flat().map((type) => ({ ...schema, type, enum: undefined }));
}

/** @param {string} reference @param {Json} root */
function resolve(reference, root) {
  const [, ...keys] = reference.split("/").map((key) => new URLSearchParams(`k=${key}`).get("k") ?? "");
  return keys.reduce((at, key) => at?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

/** @param {unknown} value @returns {any[]} */
export const listOf = (value) => (Array.isArray(value) ? value : []);

/** @param {Json} variant @returns {[string, Json][]} */
export const propertiesOf = (variant) => Object.entries(variant.properties ?? {});

/**
 * The only value that a property can have, as the tag of a union does.
 * @param {Json} schema
 */
export const constantOf = (schema) => schema?.const ?? (schema?.enum?.length === 1 ? schema.enum[0] : undefined);

/**
 * What tells a variant from the others of its union.
 * @param {Json} variant
 */
export function nameOf(variant) {
  if (variant.enum) return "choice";
  const properties = propertiesOf(variant);
  if (variant.type !== "object" || properties.length === 0) return variant.type === "string" ? "text" : variant.type;
  const tag = properties.map(([, schema]) => constantOf(schema)).find((value) => value !== undefined);
  const names = listOf(variant.required).length > 0 ? variant.required : properties.map(([name]) => name);
  return tag === undefined ? `{ ${names.slice(0, 3).join(", ")} }` : labelOf(tag);
}

/**
 * How well `value` suits a variant: the higher the better, and 0 for not at all.
 * @param {Json} variant
 * @param {any} value
 */
export function fit(variant, value) {
  if (variant.enum) return variant.enum.some((/** @type {unknown} */ choice) => areEqual(choice, value)) ? 2 : 0;
  if (typeOf(value) !== (variant.type === "integer" ? "number" : variant.type)) return 0;
  if (variant.type !== "object") return 1;
  const given = propertiesOf(variant).filter(([name]) => Object.hasOwn(value, name));
  const hasOtherTag = given.some(([name, schema]) => !areEqual(constantOf(schema) ?? value[name], value[name]));
  return hasOtherTag ? 0 : 1 + given.length;
}

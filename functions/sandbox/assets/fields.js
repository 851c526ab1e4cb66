// A form made from a JSON Schema. It checks next to nothing: the proxy's refusal is worth seeing.
//
// Any JSON can be written into it and read back, because a value that its field cannot show is
// shown as JSON.

import { element } from "./dom.js";
import { jsonInput, literal, numberInput, oneOf, someOf, textInput } from "./inputs.js";
import { areEqual, typeOf } from "./json.js";
import { constantOf, fit, listOf, nameOf, propertiesOf, variantsOf } from "./schema.js";

/**
 * @typedef {import("./json.js").Json} Json
 * @typedef {import("./inputs.js").Control} Control
 * @typedef {{root: Json, name: string, depth: number}} Place
 *
 * @typedef {object} Way One way to give a field its value.
 * @property {string} label
 * @property {(value: unknown) => number} fit
 * @property {() => Control} make
 */

/** Deeper objects, and so recursive ones, get their fields when they are asked for. */
const LEVELS_SHOWN = 3;
/** A blank control means "leave it out", so these are ways of their own. */
const EMPTY = { string: "", array: [], object: {} };

/**
 * @param {Json} root A tool's `inputSchema`.
 * @returns {Control}
 */
export function formFor(root) {
  const variants = variantsOf({ type: "object", ...root }, root);
  const place = { root, name: "", depth: 0 };
  return variants.length === 1 ? objectControl(variants[0], place) : field(root, "Arguments", true, place);
}

/**
 * A labelled control, with a menu of the other ways to fill it.
 * @param {Json} schema
 * @param {string} title
 * @param {boolean} isRequired
 * @param {Place} place
 * @returns {Control}
 */
function field(schema, title, isRequired, place) {
  const variants = variantsOf(schema, place.root);
  const ways = waysFor(variants, place);
  const menu = element("select", { className: "way", ariaLabel: `Type of ${place.name || title}` });
  menu.append(...ways.map(({ label }) => new Option(label)));
  const slot = element("div");
  /** Each way keeps what was typed into it. @type {Control[]} */
  const controls = [];
  const current = () => (controls[menu.selectedIndex] ??= ways[menu.selectedIndex].make());
  let shown = current();
  slot.append(shown.view);

  /** @param {number} index @param {unknown} value */
  function tryWay(index, value) {
    const control = ways[index].make();
    control.write(value);
    if (!areEqual(control.read({ lenient: true, present: true }), value)) return false;
    controls[index] = control;
    return true;
  }
  /** @param {number} index */
  function choose(index) {
    menu.selectedIndex = index;
    shown = current();
    slot.replaceChildren(shown.view);
  }
  menu.addEventListener("change", () => {
    const [index, value] = [menu.selectedIndex, shown.read({ lenient: true })];
    const isBlank = controls[index]?.read({ lenient: true }) === undefined;
    if (isBlank && value !== undefined && ways[index].fit(value) > 0) tryWay(index, value);
    choose(index);
  });

  const heading = element("span", {}, title, isRequired ? "" : element("small", {}, " optional"));
  const description = schema?.description ?? variants[0]?.description;
  const help = typeof description === "string" ? element("small", {}, description) : "";
  return {
    view: element("div", { className: "argument" }, element("header", {}, heading, menu), slot, help),
    read: (reading) => shown.read({ ...reading, present: reading.present || menu.selectedIndex > 0 }),
    write(value) {
      const fits = ways.map((way) => way.fit(value));
      const best = [...fits.keys()].filter((index) => fits[index] > 0).sort((a, b) => fits[b] - fits[a]);
      choose(best.find((index) => tryWay(index, value)) ?? 0);
    },
  };
}

/** @param {Json[]} variants @param {Place} place @returns {Way[]} */
function waysFor(variants, place) {
  /** @type {Way[]} */
  const ways = variants.map((variant) => ({
    label: nameOf(variant),
    fit: (value) => fit(variant, value),
    make: () => control(variant, place),
  }));
  for (const [type, empty] of Object.entries(EMPTY)) {
    if (!variants.some((variant) => variant.type === type && !variant.enum)) continue;
    const fit = (/** @type {unknown} */ value) => (areEqual(value, empty) ? Infinity : 0);
    ways.push({ label: `empty ${JSON.stringify(empty)}`, fit, make: () => literal(empty) });
  }
  return [...ways, { label: "JSON", fit: () => Number.MIN_VALUE, make: () => jsonInput(place.name) }];
}

/** @param {Json} variant @param {Place} place @returns {Control} */
function control(variant, place) {
  if (variant.enum) return oneOf(variant.enum, variant, place.name);
  switch (variant.type) {
    case "string":
      return textInput(variant, place.name);
    case "integer":
    case "number":
      return numberInput(variant, place.name);
    case "boolean":
      return oneOf([true, false], variant, place.name);
    case "null":
      return literal(null);
    case "array": {
      const items = variantsOf(variant.items, place.root);
      return items.length === 1 && items[0].enum ? someOf(items[0].enum, place.name) : list(variant, place);
    }
    default:
      if (propertiesOf(variant).length === 0) return jsonInput(place.name, "object");
      return place.depth < LEVELS_SHOWN ? objectControl(variant, place) : folded(variant, place);
  }
}

/** @param {Json} variant @param {Place} place @returns {Control} */
function objectControl(variant, place) {
  /** @param {string} key */
  const inside = (key) => ({ ...place, name: place.name ? `${place.name}.${key}` : key, depth: place.depth + 1 });
  const fields = propertiesOf(variant).map(([key, schema]) => {
    const isRequired = listOf(variant.required).includes(key);
    const tag = isRequired ? constantOf(schema) : undefined;
    return { key, isRequired, tag, ...field(schema, key, isRequired, inside(key)) };
  });
  const others = jsonInput(inside("*").name, "object");
  const othersView = element("div", { className: "argument" }, element("header", {}, "Other fields"), others.view);
  othersView.hidden = typeOf(variant.additionalProperties) !== "object";
  const className = place.name ? "stack tight nested" : "stack tight";
  return {
    view: element("div", { className }, ...fields.map(({ view }) => view), othersView),
    read({ lenient, present }) {
      const rest = others.read({ lenient });
      const given = fields.map(({ read }) => read({ lenient }));
      // What is required inside an optional object must not make that object appear.
      if (!present && rest === undefined && given.every((value) => value === undefined)) return undefined;
      const entries = fields.map(({ key, isRequired, tag, read }, index) => {
        const isMissing = given[index] === undefined && isRequired;
        return [key, isMissing ? (tag ?? read({ lenient, present: true })) : given[index]];
      });
      const more = typeof rest === "string" ? { "*": rest } : Object(rest);
      return { ...Object.fromEntries(entries.filter(([, value]) => value !== undefined)), ...more };
    },
    write(/** @type {Json} */ value) {
      for (const { key, write } of fields) if (Object.hasOwn(value, key)) write(value[key]);
      const rest = Object.entries(value).filter(([key]) => fields.every((field) => field.key !== key));
      if (rest.length === 0) return;
      others.write(Object.fromEntries(rest));
      othersView.hidden = false;
    },
  };
}

/** @param {Json} variant @param {Place} place @returns {Control} */
function folded(variant, place) {
  const button = element("button", { type: "button", className: "link", ariaLabel: `Fill in ${place.name}` }, "Fill in");
  const view = element("div", {}, button);
  /** @type {Control | undefined} */
  let inner;
  const open = () => {
    inner = objectControl(variant, { ...place, depth: 1 });
    view.replaceChildren(inner.view);
    return inner;
  };
  button.addEventListener("click", () => focusIn(open().view));
  return { view, read: (reading) => inner?.read(reading), write: (value) => open().write(value) };
}

/** @param {Json} variant @param {Place} place @returns {Control} */
function list(variant, place) {
  /** @type {Set<Control>} */
  const items = new Set();
  const add = element("button", { type: "button", className: "link", ariaLabel: `Add to ${place.name}` }, "Add an item");
  let made = 0;

  function append() {
    const tuple = listOf(variant.prefixItems ?? variant.items);
    const name = `${place.name}[${made++}]`;
    const item = field(tuple[items.size] ?? variant.items, `Item ${made}`, true, { ...place, name, depth: 1 });
    const remove = element("button", { type: "button", className: "link", ariaLabel: `Remove ${name}` }, "Remove");
    remove.addEventListener("click", () => {
      items.delete(item);
      item.view.remove();
      add.focus();
    });
    item.view.querySelector(".way")?.before(remove);
    items.add(item);
    add.before(item.view);
    return item;
  }
  add.addEventListener("click", () => focusIn(append().view));
  return {
    view: element("div", { className: "stack tight nested" }, add),
    read({ lenient, present }) {
      const values = [...items].map(({ read }) => read({ lenient, present: true }));
      const given = values.filter((value) => value !== undefined);
      return given.length > 0 || present ? given : undefined;
    },
    write: (/** @type {unknown[]} */ values) => values.forEach((value) => append().write(value)),
  };
}

/** @param {HTMLElement} view */
function focusIn(view) {
  /** @type {HTMLElement | null} */ (view.querySelector("[name]"))?.focus();
}

// The controls for values that have no fields of their own.

import { element } from "./dom.js";
import { areEqual, labelOf, parseExactly, typeOf } from "./json.js";

/**
 * @typedef {import("./json.js").Json} Json
 *
 * @typedef {object} Control
 * @property {HTMLElement} view
 * @property {(reading: Reading) => unknown} read Gives `undefined` when left blank.
 * @property {(value: any) => void} write Only on a new control. It may keep less than `value`.
 *
 * @typedef {object} Reading
 * @property {boolean} [lenient] Unreadable text is given as a string, where otherwise it throws.
 * @property {boolean} [present] The value is wanted even if all of it is blank.
 */

/**
 * @param {Json} variant Of type string.
 * @param {string} name
 * @returns {Control}
 */
export function textInput(variant, name) {
  const placeholder = placeholderOf(variant);
  const input =
    variant.format === "date"
      ? element("input", { type: "date", name, ariaLabel: name })
      : element("textarea", { rows: 1, name, ariaLabel: name, placeholder });
  return {
    view: input,
    read({ lenient }) {
      if (input.validity.badInput && !lenient) refuse(input, `${name} must be a whole date.`);
      return input.value || undefined;
    },
    write: (value) => (input.value = value),
  };
}

/** @param {Json} variant @param {string} name */
export function numberInput(variant, name) {
  const input = element("input", { name, ariaLabel: name, placeholder: placeholderOf(variant) });
  return parsed(input, "a number", (value) => typeOf(value) === "number");
}

/** @param {string} name @param {string} [type] */
export function jsonInput(name, type) {
  const placeholder = type ? `A JSON ${type}` : "JSON";
  const input = element("textarea", { className: "mono", rows: 2, spellcheck: false, name, ariaLabel: name, placeholder });
  return parsed(input, type ? `a JSON ${type}` : "JSON", (value) => !type || typeOf(value) === type);
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} expected
 * @param {(value: unknown) => boolean} accepts
 * @returns {Control}
 */
function parsed(input, expected, accepts) {
  const parse = () => {
    try {
      return parseExactly(input.value);
    } catch {
      return undefined;
    }
  };
  return {
    view: input,
    read({ lenient }) {
      if (input.value.trim() === "") return undefined;
      const value = parse();
      if (value !== undefined && accepts(value)) return value;
      return lenient ? input.value : refuse(input, `${input.name} must be ${expected}.`);
    },
    write: (value) => (input.value = JSON.stringify(value, null, 2)),
  };
}

/** @param {unknown[]} choices @param {Json} variant @param {string} name @returns {Control} */
export function oneOf(choices, variant, name) {
  const options = choices.map((choice) => new Option(labelOf(choice)));
  const select = element("select", { name, ariaLabel: name }, new Option(placeholderOf(variant), ""), ...options);
  return {
    view: select,
    read: () => choices[select.selectedIndex - 1],
    write: (value) => (select.selectedIndex = 1 + choices.findIndex((choice) => areEqual(choice, value))),
  };
}

/** @param {unknown[]} choices @param {string} name @returns {Control} */
export function someOf(choices, name) {
  const boxes = choices.map((choice) => element("input", { type: "checkbox", name, value: labelOf(choice) }));
  const labels = boxes.map((box) => element("label", {}, box, box.value));
  return {
    view: element("div", { className: "boxes", role: "group", ariaLabel: name }, ...labels),
    read({ present }) {
      const chosen = choices.filter((_, index) => boxes[index].checked);
      return chosen.length > 0 || present ? chosen : undefined;
    },
    write(/** @type {unknown[]} */ values) {
      boxes.forEach((box, index) => (box.checked = values.some((value) => areEqual(value, choices[index]))));
    },
  };
}

/** @param {unknown} value @returns {Control} */
export const literal = (value) => ({
  view: element("code", { className: "muted" }, JSON.stringify(value)),
  read: () => value,
  write() {},
});

/** @param {Json} variant */
const placeholderOf = (variant) => (variant.default == null ? "" : `Default: ${labelOf(variant.default)}`);

/** @param {HTMLElement} input @param {string} message @returns {never} */
function refuse(input, message) {
  input.focus();
  throw new Error(message);
}

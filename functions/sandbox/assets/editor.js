// One tool's arguments, as a form or as JSON. Either shows what was typed into the other.

import { element } from "./dom.js";
import { formFor } from "./fields.js";
import { parseExactly, typeOf } from "./json.js";

/** @typedef {import("./session.js").Draft} Draft */

export class Editor {
  view = element("div");
  asJson = false;
  #json = element("textarea", { id: "json", className: "mono", rows: 10, spellcheck: false, ariaLabel: "Arguments" });
  #form;
  #schema;

  /** @param {import("./json.js").Json} schema @param {Draft} [draft] */
  constructor(schema, draft) {
    this.#schema = schema;
    this.#form = formFor(schema);
    this.view.append(this.#form.view);
    if (!draft) return;
    this.#showJson(draft.text);
    if (!draft.asJson) this.showAs(false);
  }

  /** The arguments as JSON text. Throws what the user has to mend first. */
  read() {
    return JSON.stringify(this.asJson ? this.#parse() : this.#form.read({ present: true }), null, 2);
  }

  /** @returns {Draft} */
  draft() {
    const { asJson } = this;
    const text = asJson ? this.#json.value : JSON.stringify(this.#form.read({ lenient: true, present: true }));
    return { text, asJson };
  }

  /**
   * Throws, and changes nothing, if what is typed cannot be read.
   * @param {boolean} asJson
   */
  showAs(asJson) {
    if (asJson === this.asJson) return;
    if (asJson) return this.#showJson(this.read());
    const value = this.#parse();
    if (typeOf(value) !== "object") throw new Error("The form can only show a JSON object.");
    this.#form = formFor(this.#schema);
    this.#form.write(value);
    this.asJson = false;
    this.view.replaceChildren(this.#form.view);
  }

  /** @param {string} text */
  #showJson(text) {
    this.#json.value = text;
    this.asJson = true;
    this.view.replaceChildren(this.#json);
  }

  #parse() {
    return parseExactly(this.#json.value.trim() || "{}");
  }
}

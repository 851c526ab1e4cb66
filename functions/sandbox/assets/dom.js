// Building the page. Text from tools and models only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${selector}.`);
}

/** @param {string} text @param {string} [tone] */
export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Adds an entry to the conversation, and scrolls to it.
 * @template {HTMLElement} T
 * @param {T} entry
 */
export function show(entry) {
  document.querySelector("#blank")?.remove();
  find("#steps", HTMLElement).append(entry);
  entry.scrollIntoView({ block: "nearest" });
  return entry;
}

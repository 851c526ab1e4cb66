// Keeps the parts of a page that are marked `data-live` current. The server renders them anew.

import { poll } from "./poll.js";

const PAUSE_MS = 3000;

poll(PAUSE_MS, () => location.href, (page) => {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh);
  }
});

/**
 * Changes only what differs, so that the focus, a selection and an open `<details>` stay.
 * @param {ChildNode} node
 * @param {ChildNode} fresh
 */
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element && fresh instanceof Element) || node.tagName !== fresh.tagName || node.id !== fresh.id) {
    return node.replaceWith(fresh);
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const [old, wanted] = [[...node.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, index) => (old[index] ? update(old[index], child) : node.append(child)));
  old.slice(wanted.length).forEach((child) => child.remove());
}

// A search result as a list of cards, each of which can fetch and show its details.

import { connectHost } from "./host.js";

/** @typedef {import("./host.js").ToolResult} ToolResult */
/** @typedef {Node | string | false | undefined} Child */

/**
 * Text is only ever added as text, never parsed as HTML.
 * @param {string} selector A tag with classes, such as `p.muted`.
 * @param {...Child} children
 */
export function el(selector, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @typedef {object} Card
 * @property {string} name What a screen reader adds to the Details button.
 * @property {Child} [picture]
 * @property {Child[]} body
 * @property {string} price
 * @property {string} priceNote
 */

/**
 * @typedef {object} Booking
 * @property {(item: any, data: any) => [tool: string, args: object]} call
 * @property {(data: any) => string} confirmation
 */

/**
 * @param {object} view
 * @param {(data: any) => [heading: string, summary: string]} view.header
 * @param {(data: any) => any[]} view.items
 * @param {(item: any, data: any) => Card} view.card
 * @param {(item: any) => [tool: string, args: object]} view.detailsCall By the server's own name for the tool.
 * @param {(data: any) => Child[]} view.details
 * @param {Booking} [view.booking] Adds a Book button to the details.
 */
export function showCards(view) {
  const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const textOf = (/** @type {ToolResult} */ result) => result.content?.[0]?.text ?? "Something went wrong.";
  let shown = "";

  /** @type {(booking: Booking, item: any, data: any) => HTMLElement} */
  function bookButton(booking, item, data) {
    const [button, outcome] = [el("button", "Book"), el("span.muted")];
    button.addEventListener("click", async () => {
      button.toggleAttribute("disabled", true);
      try {
        const result = await callTool(...booking.call(item, data));
        if (result.isError) throw new Error(textOf(result));
        outcome.textContent = booking.confirmation(result.structuredContent);
      } catch (error) {
        outcome.textContent = `Not booked: ${error instanceof Error ? error.message : error}`;
        button.toggleAttribute("disabled", false);
      }
    });
    return el("p", button, " ", outcome);
  }

  /** @type {(item: any, data: any, panel: HTMLElement) => Promise<boolean>} */
  async function loadDetails(item, data, panel) {
    panel.replaceChildren(el("p.muted", "Loading…"));
    try {
      const result = await callTool(...view.detailsCall(item));
      if (result.isError) throw new Error(textOf(result));
      const book = view.booking && bookButton(view.booking, item, data);
      panel.replaceChildren(el("div", ...view.details(result.structuredContent), book));
      return true;
    } catch (error) {
      panel.replaceChildren(el("p.error", `No details: ${error instanceof Error ? error.message : error}`));
      return false;
    }
  }

  /** @type {(item: any, data: any) => HTMLElement} */
  function renderCard(item, data) {
    const card = view.card(item, data);
    const button = el("button", "Details");
    const panel = el("div.details");
    let isLoaded = false;
    /** @param {boolean} isOpen */
    const setOpen = (isOpen) => {
      panel.hidden = !isOpen;
      button.ariaExpanded = String(isOpen);
    };
    setOpen(false);
    panel.ariaLive = "polite";
    button.ariaLabel = `Details of ${card.name}`;
    button.addEventListener("click", async () => {
      setOpen(Boolean(panel.hidden));
      if (!panel.hidden && !isLoaded) isLoaded = await loadDetails(item, data, panel);
    });
    button.addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
    const price = el("p", el("strong", card.price), el("span.muted", card.priceNote));
    const row = el("div.row", card.picture, el("div.body", ...card.body), el("div.offer", price, button));
    return el("li.card", row, panel);
  }

  /** @param {ToolResult} result */
  function render(result) {
    const data = result.structuredContent;
    // ChatGPT delivers a result in both protocols; a second drawing would close what is open.
    if (data && JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const items = (!result.isError && data && view.items(data)) || [];
    find("#cards").replaceChildren(...items.map((/** @type {any} */ item) => renderCard(item, data)));
    if (items.length) [find("h1").textContent, find("#summary").textContent] = view.header(data);
    else find("#summary").textContent = result.isError ? textOf(result) : "Nothing was found.";
  }

  const callTool = connectHost(render);
}

// Shows a call's arguments and its result.

import { element } from "./dom.js";

/** @typedef {import("./json.js").Json} Json */

const PREVIEW_CHARS = 200;

/**
 * A line that opens to show `value`.
 * @param {string} label
 * @param {unknown} value
 * @param {unknown} gist What the closed line shows.
 */
export function fold(label, value, gist = value) {
  const line = (typeof gist === "string" ? gist : JSON.stringify(gist)).slice(0, PREVIEW_CHARS);
  const preview = element("span", { className: "mono" }, line);
  const summary = element("summary", {}, element("b", {}, label), preview);
  const whole = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return element("details", { className: "fold" }, summary, element("pre", { tabIndex: 0 }, whole));
}

/** @param {Json} result */
export function resultViews(result) {
  /** @type {Json[]} */
  const blocks = [result.content ?? []].flat();
  const text = blocks.map((block) => block.text ?? `[${block.mimeType ?? block.type}]`).join("\n");
  return [
    fold("Result", result, result.structuredContent ?? text),
    ...blocks.filter((block) => block.type === "image").map(picture),
    result.isError ? element("p", { className: "notice bad" }, text) : "",
  ];
}

/**
 * Drawn on a canvas, because the page's CSP allows no `data:` image.
 * @param {Json} block
 */
function picture({ data, mimeType }) {
  const canvas = element("canvas", { role: "img", ariaLabel: "An image from the tool", width: 0, height: 0 });
  const draw = async () => {
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes], { type: mimeType }));
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  };
  draw().catch(() => canvas.replaceWith(element("p", { className: "muted small" }, `This ${mimeType} cannot be shown.`)));
  return canvas;
}

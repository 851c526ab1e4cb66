// The sandbox's own routes, and JSON whose numbers keep their digits.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{vertical: string, definition: Json, widget: string | null}} Tool
 */

/** Groups this page's calls in the logs. `randomUUID` is missing on plain HTTP. */
export const conversation = `sandbox-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

/**
 * Gives the reply's text, or throws its error.
 * @param {string} path Below /sandbox.
 * @param {Json} [body] Makes it a POST.
 */
export async function request(path, body) {
  const response = await fetch(`/sandbox${path}`, {
    method: body ? "POST" : "GET",
    headers: { accept: "application/json", "content-type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The sandbox cannot be reached.");
  });
  if (response.ok) return response.text();
  if (response.status === 401) throw new Error("Your sign-in has ended. Reload the page.");
  if (response.status === 413) throw new Error("The conversation is too long. Start over.");
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The sandbox answered with HTTP ${response.status}.`);
}

/** @returns {Promise<Tool[]>} */
export async function listTools() {
  /** @type {{verticals: {name: string, tools: Tool[]}[]}} */
  const { verticals } = JSON.parse(await request(""));
  return verticals.flatMap(({ name, tools }) => tools.map((tool) => ({ ...tool, vertical: name })));
}

/**
 * Like `JSON.parse`, but `JSON.stringify` writes each number back as it was. Browsers without
 * `JSON.rawJSON` round as usual.
 * @param {string} text
 */
export function parseExactly(text) {
  const { rawJSON } = /** @type {{rawJSON?: (text: string) => unknown}} */ (JSON);
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context && rawJSON ? rawJSON(context.source) : value;
  return JSON.parse(text, keepDigits);
}

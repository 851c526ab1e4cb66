// The sandbox's own routes.

/**
 * @typedef {import("./json.js").Json} Json
 * @typedef {{vertical: string, definition: Json, widget: string | null}} Tool
 */

/**
 * Gives the reply's text, or throws its error.
 * @param {string} path Below /sandbox.
 * @param {Json} [body] Makes it a POST.
 * @param {AbortSignal} [signal]
 */
export async function request(path, body, signal) {
  const response = await fetch(`/sandbox${path}`, {
    method: body ? "POST" : "GET",
    headers: { accept: "application/json", "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The sandbox cannot be reached.");
  });
  if (response.ok) return response.text();
  if (response.status === 401) throw new Error("Your sign-in has ended. Reload the page; nothing here is lost.");
  if (response.status === 413) throw new Error("The conversation is too long. Start over.");
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The sandbox answered with HTTP ${response.status}.`);
}

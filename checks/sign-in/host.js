// What a host adds to the official client to sign a user in: somewhere to keep things, and a browser.
import assert from "node:assert/strict";

/** Never requested: the browser stops when it is sent here. */
const CALLBACK = "http://127.0.0.1/callback";

/** @typedef {import("@modelcontextprotocol/client").OAuthClientProvider} Provider */

/** @returns {Provider & { opened: URL[] }} */
export function newHost() {
  /** @type {Awaited<ReturnType<Provider["clientInformation"]>>} */
  let client;
  /** @type {Awaited<ReturnType<Provider["tokens"]>>} */
  let tokens;
  /** @type {import("@modelcontextprotocol/client").OAuthDiscoveryState | undefined} */
  let discovered;
  let verifier = "";
  return {
    opened: [],
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
    clientInformation: () => client,
    saveClientInformation: (registered) => void (client = registered),
    tokens: () => tokens,
    saveTokens: (issued) => void (tokens = issued),
    discoveryState: () => discovered,
    saveDiscoveryState: (state) => void (discovered = state),
    codeVerifier: () => verifier,
    saveCodeVerifier: (made) => void (verifier = made),
    redirectToAuthorization(url) {
      this.opened.push(url);
    },
  };
}

/**
 * Fills in the issuer's sign-in and consent forms, and returns what it sends to the callback.
 * @param {URL} url
 * @param {string} login
 */
export async function signIn(url, login) {
  const cookies = new Map();
  /** @type {URLSearchParams | undefined} */
  let body;
  for (let step = 0; step < 12; step++) {
    if (url.href.startsWith(CALLBACK)) return url.searchParams;
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const page = await fetch(url, { method, body, headers, redirect: "manual" });
    for (const cookie of page.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    const [next, text] = [page.headers.get("location"), await page.text()];
    const prompt = /name="prompt" value="(\w+)"/.exec(text)?.[1];
    assert.ok(next ?? prompt, text);
    body = next ? undefined : new URLSearchParams({ prompt: `${prompt}`, login, password: "any" });
    url = new URL(next ?? url, url);
  }
  assert.fail("the issuer never sent the user back");
}

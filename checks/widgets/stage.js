// Shows a tool's widget as a chat would: the page is a host, and an official client talks to Portico.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { chromium } from "playwright-core";

const { ROOT, SCRATCH, CHROMIUM } = process.env;
const HOSTS = {
  portico: `${ROOT}/core/web/assets/widget-host.js`,
  official: `${SCRATCH}/official-host.js`,
};
const OPENAI = readFileSync(`${ROOT}/core/web/assets/openai.js`, "utf8");
// The policy that MCP Apps gives a widget which declares no domains.
const CSP = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const PAGE = "<!doctype html><style>body { margin: 0 } iframe { display: block; width: 100%; height: 700px; border: 0 }</style>";

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/**
 * @typedef {object} Staging
 * @property {Record<string, unknown>} [input] The tool's arguments.
 * @property {keyof typeof HOSTS} [host]
 * @property {(html: string) => string} [edit] Changes the document, as a host that adds scripts does.
 * @property {import("playwright-core").BrowserContextOptions} [screen]
 */

/**
 * Calls a tool and shows its widget until the test ends, which fails if a script on the page did.
 * @param {import("node:test").TestContext} test
 * @param {string | undefined} portico Its origin.
 * @param {string} toolName
 * @param {Staging} staging
 */
export async function stage(test, portico, toolName, { input = {}, host = "portico", edit, screen } = {}) {
  const client = new Client({ name: "checks", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${portico}/mcp`)));
  const { tools } = await client.listTools();
  /** @type {any} */
  const tool = tools.find(({ name }) => name === toolName);
  assert.ok(tool, `${toolName} is not listed`);
  const result = await client.callTool({ name: toolName, arguments: input });
  /** @type {any} */
  const { contents } = await client.readResource({ uri: tool._meta.ui.resourceUri });

  const page = await browser.newPage(screen);
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  test.after(async () => {
    await page.close();
    await client.close();
    assert.deepEqual(errors, []);
  });

  /** @type {{name: string, result?: any}[]} */
  const calls = [];
  await page.exposeFunction("callTool", async (/** @type {string} */ name, /** @type {any} */ args) => {
    // Like a real host, this one refuses a name that is not listed.
    const isListed = tools.some((listed) => listed.name === name);
    const result = isListed ? await client.callTool({ name, arguments: args }) : undefined;
    calls.push({ name, result });
    return result ?? Promise.reject(new Error(`Unknown tool ${name}`));
  });
  await page.exposeFunction("readResource", (/** @type {string} */ uri) => client.readResource({ uri }));

  // Every request is answered here, so none leaves the browser.
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/host.js") return route.fulfill({ path: HOSTS[host] });
    if (pathname !== "/widget") return route.fulfill({ contentType: "text/html", body: PAGE });
    const body = edit ? edit(contents[0].text) : contents[0].text;
    return route.fulfill({ contentType: "text/html; charset=utf-8", headers: { "content-security-policy": CSP }, body });
  });
  await page.goto(`${portico}/`);
  await page.evaluate(
    async ({ script, options }) => {
      const { WidgetHost } = await import(script);
      const { callTool, readResource } = /** @type {any} */ (window);
      new WidgetHost(document.body, { ...options, src: "/widget", title: "Widget", callTool, readResource });
    },
    { script: "/host.js", options: { input, result, tool } },
  );
  return { page, widget: page.frameLocator("iframe"), calls };
}

/**
 * An `edit` that adds a script of the host's, which runs before the bridge.
 * @param {string} script
 */
export const before = (script) => (/** @type {string} */ html) =>
  html.replace("<head>", () => `<head><script>${script}</script>`);

export const withOpenAi = before(OPENAI);

/**
 * Asks until there is an answer.
 * @template T
 * @param {string} what
 * @param {() => T | undefined | Promise<T | undefined>} ask
 */
export async function eventually(what, ask) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  return assert.fail(`gave up waiting for ${what}`);
}

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const { URL: ORIGIN = "", TOKEN = "", EXAMPLE_URL, CHROMIUM, SCREENSHOTS } = process.env;
const SIZES = { wide: { width: 1440, height: 900 }, narrow: { width: 375, height: 740 } };
const POLL_MS = 2000;

/** Each is an address, or an address and the link to follow from there. */
const PAGES = {
  overview: ["/dashboard"],
  vertical: ["/dashboard/verticals/ferienwohnung"],
  conformance: ["/conformance"],
  versioning: ["/versioning"],
  widgets: ["/widgets/preview/hotel-results"],
  calls: ["/logs"],
  call: ["/logs?status=blocked", "td.tool a"],
  conversations: ["/logs/conversations"],
  conversation: ["/logs/conversations", "h2 a"],
  health: ["/logs/health"],
  insights: ["/logs/insights"],
  sandbox: ["/sandbox"],
};

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/**
 * Signs in by keyboard and lands on `path`. The test fails if any frame logs an error, which
 * Chromium also does for each CSP violation.
 * @param {import("node:test").TestContext} t
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function visit(t, path, options = { viewport: SIZES.wide }) {
  const page = await browser.newPage({ baseURL: ORIGIN, ...options });
  page.setDefaultTimeout(60_000);
  await page.goto(path);
  await page.getByLabel("Access token").fill(TOKEN);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(`${page.url()}: ${error.message}`));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(`${page.url()}: ${message.text()}`);
  });
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(errors, []);
  });
  await page.keyboard.press("Enter");
  await page.locator(".who").waitFor({ state: "attached" });
  return page;
}

/**
 * A call that the proxy refuses.
 * @param {string} conversation
 */
async function call(conversation) {
  const params = { name: "hotel_searchHotels", arguments: {} };
  const response = await fetch(`${ORIGIN}/mcp`, {
    method: "POST",
    headers: { "openai-conversation-id": conversation },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  assert.equal(response.status, 200);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function photograph(page, name) {
  if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });
}

/** @param {Page} page */
const widgetOf = (page) => page.frameLocator(".widget-frame");

test("the feed adds each call once, rests while paused and keeps to one page", async (t) => {
  const page = await visit(t, "/logs?conversation=feed&limit=2");
  const rows = page.locator(".calls tbody tr");
  await page.getByText("No call matches").waitFor();

  await call("feed");
  await rows.waitFor();
  await page.waitForResponse(/\/logs\/feed/);
  assert.equal(await rows.count(), 1);
  assert.equal(await page.getByText("No call matches").count(), 0);
  const oldest = await rows.getAttribute("data-key");

  await page.getByRole("button", { name: "Pause" }).press("Enter");
  await call("feed");
  await call("feed");
  await page.waitForTimeout(2 * POLL_MS);
  assert.equal(await rows.count(), 1);

  await page.getByRole("button", { name: "Resume" }).press("Enter");
  const link = (/** @type {string} */ name) => page.getByRole("link", { name, exact: true }).first();
  await link("Older").waitFor();
  assert.equal(await rows.count(), 2);
  await link("Older").click();
  await link("Newest").waitFor();
  assert.equal(await rows.getAttribute("data-key"), oldest);
  await link("Newer").click();
  await rows.nth(1).waitFor();
});

test("on a phone and by keyboard: a pause lasts, a time finds its call, and that its conversation", async (t) => {
  await call("by/time");
  const page = await visit(t, "/logs?conversation=by/time", { viewport: SIZES.narrow });
  const time = await page.locator(".calls time").innerText();
  await page.getByRole("button", { name: "Pause" }).press("Enter");
  await page.getByRole("button", { name: "Filter" }).press("Enter");
  await page.waitForURL(/status=/);
  await page.getByRole("button", { name: "Resume" }).waitFor();

  await page.getByLabel("Until").fill(time);
  await page.keyboard.press("Enter");
  await page.waitForURL(/until=\d/);
  await page.locator("td.tool a").press("Enter");
  await page.getByRole("link", { name: "Its conversation" }).press("Enter");
  assert.equal(await page.locator(".timeline time").innerText(), time);
});

test("a preview shows its sample, follows the theme and calls no tool", async (t) => {
  const page = await visit(t, "/widgets/preview/hotel-results");
  /** @type {string[]} */
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));

  await widgetOf(page).getByRole("button", { name: /details/i }).first().click();
  await page.locator("#requests").getByText("hotel_getHotelDetails").waitFor();
  assert.deepEqual(posts, []);

  await page.getByRole("button", { name: "Dark" }).click();
  const frame = page.frames()[1];
  await frame?.waitForFunction("openai.theme === 'dark'");
  assert.equal(await frame?.evaluate("openai.toolOutput.destination"), "Berlin");
  assert.equal(await frame?.evaluate("openai.callTool('x').then((it) => it.isError)"), true);
});

test("a widget built on the official SDK works in the preview", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.context().close());
  await page.goto(`${EXAMPLE_URL}/widgets/preview/noon`);
  await widgetOf(page).getByText("2026-06-01T12:00:00Z").waitFor();
  await widgetOf(page).getByRole("button", { name: "Get Server Time" }).click();
  await page.locator("#requests").getByText("clock_get-time").waitFor();
  await photograph(page, "official-widget");
});

test("a widget has no origin, even when it is opened directly", async (t) => {
  const page = await visit(t, "/widgets/preview/hotel-results");
  await page.goto((await page.locator(".widget-frame").getAttribute("src")) ?? "");
  assert.equal(await page.evaluate("window.origin"), "null");
});

for (const [size, viewport] of Object.entries(SIZES)) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`every page fits a ${size} ${colorScheme} window and logs no error`, async (t) => {
      const page = await visit(t, "/dashboard", { viewport, colorScheme });
      for (const [name, [path = "", link]] of Object.entries(PAGES)) {
        assert.equal((await page.goto(path))?.status(), 200);
        if (link) await page.goto((await page.locator(link).first().getAttribute("href")) ?? "");
        if (await page.locator("[data-preview]").count()) {
          await widgetOf(page).getByRole("button").first().waitFor({ state: "attached" });
        }
        const width = await page.evaluate("document.documentElement.scrollWidth");
        assert.equal(width, viewport.width, `${name} scrolls sideways`);
        await photograph(page, `${name}-${size}-${colorScheme}`);
      }
    });
  }
}

test("signing out, from a phone's menu, closes the pages again", async (t) => {
  const page = await visit(t, "/logs", { viewport: SIZES.narrow });
  assert.equal(await page.evaluate("document.cookie"), "");
  await page.getByRole("button", { name: "Menu" }).press("Enter");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Access token").waitFor();
  await photograph(page, "sign-in");
  assert.equal((await page.request.get("/feedback")).status(), 401);
});

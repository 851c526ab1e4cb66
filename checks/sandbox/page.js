// The sandbox's page, as its tests use it.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const { CHROMIUM, SCREENSHOTS } = process.env;
const SCREENS = /** @type {const} */ ({
  wide: { colorScheme: "light", viewport: { width: 1360, height: 900 } },
  narrow: { colorScheme: "dark", viewport: { width: 375, height: 760 } },
});

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/**
 * Opens the sandbox. The test fails on any script error or breach of a CSP.
 * @param {import("node:test").TestContext} t
 * @param {string} query
 * @param {keyof typeof SCREENS} screen
 */
export async function open(t, query = "", screen = "wide", origin = process.env.URL) {
  const page = await browser.newPage(SCREENS[screen]);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  t.after(async () => {
    if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${t.name}.png` });
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${origin}/sandbox${query}`);
  await ready(page);
  return page;
}

/** @param {Page} page */
export const ready = (page) => page.locator("#call .primary:enabled").waitFor();

/** @param {Page} page @param {string} name */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @param {Page} page @param {Record<string, unknown>} values */
export async function fill(page, values) {
  for (const [name, value] of Object.entries(values)) await page.fill(`[name="${name}"]`, String(value));
}

/** @param {Page} page @param {Record<string, unknown>} values */
export async function callByForm(page, values) {
  await fill(page, values);
  await button(page, "Call").click();
}

/** @param {Page} page @param {string} prompt */
export async function say(page, prompt) {
  await page.locator("#send:enabled").waitFor();
  await page.getByLabel("Message").fill(prompt);
  await page.keyboard.press("Enter");
}

/** @param {Page} page @param {string} tool @param {string} status */
export const header = (page, tool, status) =>
  page.locator(".step > header", { hasText: tool }).filter({ has: page.getByText(status, { exact: true }) });

// The pages while things go wrong and are put right.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { setting } from "../mcp.js";
import { startPortico, startTeam, tool } from "../team.js";

const { CHROMIUM, SCREENSHOTS } = process.env;

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/**
 * @param {import("node:test").TestContext} t
 * @param {string} url
 */
async function open(t, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

/** @param {import("playwright-core").Page} page @param {string} name */
const photograph = (page, name) => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });

test("open pages show an outage, lead to its calls, and show its end", async (t) => {
  const shop = await startTeam(t, [tool("get_item")]);
  const portico = await startPortico(t, `circuit_breaker.cooldown = "1s"\nverticals.shop.url = "${shop.url}"`);
  for (let n = 0; n < 120; n++) await portico.call("shop_get_item");
  const [overview, health] = [await open(t, `${portico.origin}/dashboard`), await open(t, `${portico.origin}/logs/health`)];
  for (const page of [overview, health]) await page.getByText("healthy").waitFor();
  await health.getByText("Figures for each minute").press("Enter");

  shop.status = 503;
  for (let n = 0; n < 4; n++) await portico.call("shop_get_item");
  for (const page of [overview, health]) {
    assert.match(await page.locator(".outages p").innerText(), /shop has been failing since \d\d:\d\d:\d\d UTC\. The vertical answered with HTTP 503/);
    assert.equal(await page.getByText("healthy").count(), 0);
  }
  assert.ok(await health.locator("details[open] > summary:focus").isVisible(), "an update keeps the reader's place");
  await photograph(overview, "outage-overview");
  await photograph(health, "outage-health");

  await overview.getByRole("link", { name: "See the failed calls" }).click();
  await overview.locator(".calls tbody tr").nth(3).waitFor();
  assert.deepEqual(await overview.locator(".calls .dot").allInnerTexts(), Array(4).fill("error"));
  await overview.goBack();

  shop.status = 200;
  while ((await portico.call("shop_get_item")).isError) await overview.waitForTimeout(200);
  for (const page of [overview, health]) {
    await page.getByText(/recovered at \d\d:/).waitFor();
    assert.equal(await page.getByText("failing since").count(), 0);
  }
});

test("a held change shows its diff, and the commands on the page publish it and roll it back", async (t) => {
  /** @param {string} argument */
  const needing = (argument) => [tool("get_item", { inputSchema: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] } })];
  const shop = await startTeam(t, needing("id"));
  const portico = await startPortico(t, `verticals.shop.url = "${shop.url}"`);
  Object.assign(shop, { tools: needing("sku"), version: `2.0.0+${"build".repeat(40)}` });
  await portico.run("portico refresh");

  const page = await open(t, `${portico.origin}/dashboard`);
  await page.getByText("1 for an operator").waitFor();
  await page.getByRole("link", { name: "shop", exact: true }).click();
  assert.match(await page.locator(".diff .removed").first().innerText(), /"id"/);
  assert.match(await page.locator(".diff .added").first().innerText(), /"sku"/);
  assert.match(await page.locator("#findings").innerText(), /portico publish shop --force --data /);
  await photograph(page, "held-change");

  /** Runs the command in that part of the page, in a folder that has neither config nor store. @param {string} part */
  const runAsShown = async (part) => {
    await portico.run(await page.locator(`${part} .command`).innerText(), setting("SCRATCH"));
    await page.reload();
  };
  const states = () => page.locator("#releases tbody td:nth-child(2)").allInnerTexts();
  await runAsShown("#held");
  assert.deepEqual(await states(), ["current", "earlier"]);

  await runAsShown("#releases");
  assert.deepEqual(await states(), ["rolled back", "current"]);
  assert.match(await page.locator("#now .notice").innerText(), /pinned by a rollback[^]*portico publish shop --data /);
  assert.match(await page.locator("#trail tbody tr").first().innerText(), /rollback/);
  const current = await page.locator("#releases tr", { hasText: "current" }).locator("code").innerText();
  await photograph(page, "rolled-back");

  await page.getByRole("link", { name: "Versioning" }).click();
  assert.match(await page.locator("#releases tbody tr").innerText(), new RegExp(`pinned[^]*${current}\\s+1\\.0\\.0`));
  assert.ok(await page.locator("#releases .scroll").evaluate((table) => table.scrollWidth <= table.clientWidth));
  await photograph(page, "rolled-back-versioning");
});

// Calls, results and widgets that the demo does not have.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setting } from "../mcp.js";
import { startPortico, startTeam, tool } from "../team.js";
import { button, header, open, say } from "./page.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const shop = await startTeam({ after }, [
  tool("get_item"),
  tool("get_basket", { _meta: { ui: { resourceUri: "ui://basket.html" } } }),
  tool("update_basket", { annotations: { readOnlyHint: false } }),
]);
shop.widgets["ui://basket.html"] = `<p id="polls">0</p><script>
  setInterval(() => { polls.textContent++; openai.callTool("shop_update_basket").catch(() => {}); }, 200);
</script>`;
const models = readFileSync(`${setting("SCRATCH")}/model.log`, "utf8");
const portico = await startPortico({ after }, `rules = "mcp"\nverticals.shop.url = "${shop.url}"\n${models}`);

/** @param {import("node:test").TestContext} t @param {string} name */
const formOf = (t, name) => open(t, `?tool=shop_${name}`, "wide", portico.origin);

test("a double click calls once, and the result shows its image and all its digits", async (t) => {
  const id = /** @type {any} */ (JSON).rawJSON("9007199254740993");
  shop.result = { content: [{ type: "image", mimeType: "image/png", data: PIXEL }], structuredContent: { id } };
  const page = await formOf(t, "get_item");
  await button(page, "Call").dblclick();
  await page.locator('.step canvas[width="1"]').waitFor();
  assert.equal(await page.locator(".step").count(), 1);
  assert.match(await page.locator(".step summary").last().innerText(), /9007199254740993/);
});

test("a widget that polls asks once, and takes no key from someone who is typing", async (t) => {
  const page = await formOf(t, "get_basket");
  await button(page, "Call").click();
  await page.getByLabel("Message").focus();
  await button(page, "Decline").waitFor();
  await page.keyboard.type("still typing here");
  assert.equal(await page.getByLabel("Message").inputValue(), "still typing here");

  await button(page, "Decline").click();
  const polls = page.frameLocator("iframe").locator("#polls");
  await polls.evaluate((count) => (count.textContent = "100"));
  await polls.getByText(/^1[1-9]\d$/).waitFor();
  assert.equal(await page.locator(".question").count(), 0);
  assert.equal(await header(page, "shop_update_basket", "ok").count(), 0);
});

test("a widget that cannot be read says so", async (t) => {
  const page = await formOf(t, "get_basket");
  await page.route(/\/sandbox\/widget/, (route) => route.continue({ url: route.request().url().replace("basket", "gone") }));
  await button(page, "Call").click();
  await page.frameLocator("iframe").getByText("The widget cannot be shown").waitFor();
});

test("the model can call a tool that was published after the page was loaded", async (t) => {
  const page = await formOf(t, "get_item");
  shop.tools.push(tool("get_news"));
  await portico.run("portico refresh");
  while (!(await portico.call("shop_get_news")));
  await say(page, "call shop_get_news {}");
  await header(page, "shop_get_news", "ok").waitFor();
});

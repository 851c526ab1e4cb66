// The sandbox on the demo. The models obey prompts of the form `call TOOL JSON`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, callByForm, header, open, ready, say } from "./page.js";

/** @typedef {import("playwright-core").Page} Page */

const { CLOSED_URL, HOTEL_TOKEN = "" } = process.env;
const STAY = { checkIn: "2026-06-01", checkOut: "2026-06-04", adults: 2 };
const SEARCH = { destination: "Berlin", ...STAY };

/** @param {Page} page */
async function openDetails(page) {
  const widget = page.frameLocator("iframe");
  await widget.getByRole("button", { name: "Details" }).first().click();
  await widget.getByText("Check-in").waitFor();
  assert.match(await header(page, "hotel_getHotelDetails", "ok").innerText(), /by the widget\s+\d+ ms/);
}

for (const screen of /** @type {const} */ (["wide", "narrow"])) {
  test(`search, widget and details by form, ${screen}`, async (t) => {
    const page = await open(t, "", screen);
    await page.getByLabel("Vertical").selectOption("hotel");
    await callByForm(page, SEARCH);
    await openDetails(page);
    const [input, result] = await page.locator(".step pre").allTextContents();
    assert.deepEqual(JSON.parse(input), SEARCH);
    assert.equal(JSON.parse(result).structuredContent.nights, 3);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
}

for (const provider of ["openai", "anthropic", "google", "openai-compatible"]) {
  test(`search, widget and details by chat, ${provider}`, async (t) => {
    const page = await open(t);
    await page.getByLabel("Model").selectOption(provider);
    await say(page, `call hotel_searchHotels ${JSON.stringify(SEARCH)}`);
    const answer = await page.locator(".said.model").innerText();
    await openDetails(page);

    const hotelId = answer.match(/hotel_berlin_\d+/)?.[0];
    await say(page, `call hotel_getHotelDetails ${JSON.stringify({ hotelId })}`);
    assert.match(await page.locator(".said.model").nth(1).innerText(), /checkInFrom/);
  });
}

test("a team signs in and works with its own vertical, without a model", async (t) => {
  const page = await open(t);
  await page.goto(`${CLOSED_URL}/sandbox`);
  await page.locator("[name=token]").fill(HOTEL_TOKEN);
  await page.keyboard.press("Enter");
  await callByForm(page, SEARCH);
  await openDetails(page);
  assert.deepEqual(await page.locator("#vertical option").allInnerTexts(), ["All verticals", "hotel"]);
  assert.ok(await page.getByText("The form needs no key").isVisible());
});

test("a booking waits for the user", async (t) => {
  const page = await open(t);
  const book = `call hotel_bookHotel ${JSON.stringify({ hotelId: "hotel_berlin_1", ...STAY })}`;
  await say(page, book);
  await page.getByRole("button", { name: "Decline" }).click();
  assert.match(await page.locator(".said.model").innerText(), /The user declined/);
  await say(page, book);
  await button(page, "Allow").click();
  await header(page, "hotel_bookHotel", "ok").waitFor();
  await say(page, book);
  await header(page, "hotel_bookHotel", "waiting for you").waitFor();
});

test("a widget cannot call another vertical", async (t) => {
  const page = await open(t, "?tool=hotel_searchHotels");
  await callByForm(page, SEARCH);
  const body = page.frameLocator("iframe").locator("body");
  await body.getByRole("button").first().waitFor();
  const answer = await body.evaluate(() =>
    Reflect.get(window, "openai").callTool("flug_searchFlight", { route: "BER to PMI", departureDate: "2026-07-10" }).then(() => "called", String),
  );
  assert.match(answer, /The vertical "hotel" lists no tool/);
});

test("failures are shown in words, and text stays text", async (t) => {
  const page = await open(t, "?tool=hotel_searchHotels");
  await callByForm(page, { destination: "Berlin", adults: "two" });
  assert.equal(await page.getByRole("alert").innerText(), "adults must be a number.");
  await page.locator("[name=checkIn]").pressSequentially("06");
  await callByForm(page, { adults: 2 });
  assert.equal(await page.getByRole("alert").innerText(), "checkIn must be a whole date.");
  await callByForm(page, { checkIn: STAY.checkIn });
  assert.match(await page.locator(".step .notice").innerText(), /checkOut/);

  await say(page, "fail 429");
  await page.getByText("a rate limit or the quota is used up").waitFor();
  await say(page, "call no_such_tool {}");
  assert.match(await page.locator(".said.model").innerText(), /There is no tool "no_such_tool"/);
  await say(page, "<img src=x>");
  assert.equal(await page.locator(".said.model").nth(1).innerText(), "You said: <img src=x>");
});

test("a nested schema becomes a nested form", async (t) => {
  const page = await open(t, "?vertical=tc&tool=tc_extract");
  await button(page, "Add to context.constraints.must_have").click();
  await callByForm(page, { query: "Compare Notion and Confluence", "context.constraints.must_have[0]": "SSO" });
  await header(page, "tc_extract", "ok").waitFor();
  await page.getByRole("button", { name: "JSON" }).click();
  assert.deepEqual(JSON.parse(await page.inputValue("#json")), {
    query: "Compare Notion and Confluence",
    context: { constraints: { must_have: ["SSO"] } },
  });
});

test("a hotel is booked from its card", async (t) => {
  const page = await open(t, "?tool=hotel_searchHotels");
  await callByForm(page, SEARCH);
  await openDetails(page);
  await page.frameLocator("iframe").getByRole("button", { name: "Book" }).click();
  await button(page, "Allow").click();
  await page.frameLocator("iframe").getByText("Dry run DEMO-").waitFor();
});

test("a model is stopped while it hangs or waits, and the conversation goes on after a reload", async (t) => {
  const page = await open(t, "", "narrow");
  await say(page, "hang");
  await button(page, "Stop").click();
  await page.getByText("You stopped the model.").waitFor();

  const book = `call hotel_bookHotel ${JSON.stringify({ hotelId: "hotel_berlin_1", ...STAY })}`;
  await say(page, `${book}\n${book}`);
  await button(page, "Allow").waitFor();
  await button(page, "Stop").click();
  await header(page, "hotel_bookHotel", "declined").waitFor();

  const url = `https://example.com/${"a".repeat(300)}`;
  await page.getByLabel("Message").fill(url);
  await page.reload();
  await ready(page);
  assert.ok(await button(page, "Send").evaluate((send) => send.getBoundingClientRect().right <= innerWidth));
  await button(page, "Send").click();
  assert.equal(await page.locator(".said.model").innerText(), `You said: ${url}`);
  assert.equal(await page.locator(".said.user").count(), 3);
});

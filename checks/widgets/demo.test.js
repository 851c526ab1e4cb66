// The demo's own widgets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, stage, withOpenAi } from "./stage.js";

const { DEMO_URL, SCREENSHOTS } = process.env;
const STAY = { checkIn: "2026-06-01", checkOut: "2026-06-04" };
const HOTELS = { destination: "Berlin", ...STAY, adults: 2 };

const WIDGETS = [
  { name: "hotel-results", tool: "hotel_searchHotels", input: HOTELS, calls: "hotel_getHotelDetails", shows: "Check-in" },
  {
    name: "flight-results",
    tool: "flug_searchFlights",
    input: { originAirport: "BER", destinationAirport: "PMI", departureDate: "2026-07-10", returnDate: "2026-07-17", passengers: 2 },
    calls: "flug_getFlightDetails",
    shows: "Refund",
  },
  {
    name: "package-results",
    tool: "pauschalreise_searchPackages",
    input: { destination: "Mallorca", departureAirport: "MUC", earliestDepartureDate: "2026-07-10", nights: 7, travelers: 2 },
    calls: "pauschalreise_getPackageDetails",
    shows: "Return flights",
  },
  {
    name: "rental-results",
    tool: "ferienwohnung_searchRentals",
    input: { destination: "Sylt", ...STAY, guests: 4 },
    calls: "ferienwohnung_getRentalDetails",
    shows: "Deposit",
  },
];

const SCREENS = /** @type {const} */ ([
  { colorScheme: "light", viewport: { width: 760, height: 720 } },
  { colorScheme: "dark", viewport: { width: 320, height: 720 } },
]);

for (const { name, tool, input, calls: detailsTool, shows } of WIDGETS) {
  for (const screen of SCREENS) {
    test(`${name} works by keyboard, ${screen.colorScheme} and ${screen.viewport.width} px wide`, async (t) => {
      const { page, widget, calls } = await stage(t, DEMO_URL, tool, { input, screen });
      await widget.getByRole("button").nth(4).waitFor();
      await page.keyboard.press("Tab");
      await widget.locator("button:focus").waitFor();
      await page.keyboard.press("Enter");
      await widget.getByText(shows).waitFor();
      assert.deepEqual(calls.map((call) => call.name), [detailsTool]);
      assert.ok(await widget.getByText("Demo data").isVisible());
      assert.doesNotMatch(await widget.locator("body").innerText(), /undefined|NaN/);

      const look = await widget.locator("html").evaluate((html) => ({
        scheme: getComputedStyle(html).colorScheme,
        overflows: html.scrollWidth > html.clientWidth,
      }));
      assert.deepEqual(look, { scheme: screen.colorScheme, overflows: false });
      if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}-${screen.colorScheme}.png` });
    });
  }

  test(`${name} has a preview with sample data`, async (t) => {
    const { page } = await stage(t, DEMO_URL, tool, { input });
    await page.unrouteAll();
    await page.goto(`${DEMO_URL}/widgets/preview/${name}`);
    const widget = page.frameLocator("iframe");
    await widget.getByRole("button").nth(1).click();
    await widget.getByText("No details").waitFor();
    assert.doesNotMatch(await widget.locator("body").innerText(), /undefined|NaN/);
  });
}

test("the hotel widget works in the official host", async (t) => {
  const { widget } = await stage(t, DEMO_URL, "hotel_searchHotels", { input: HOTELS, host: "official" });
  await widget.getByRole("button").first().click();
  await widget.getByText("Check-in").waitFor();
});

test("the hotel widget works with window.openai alone", async (t) => {
  const edit = (/** @type {string} */ html) => withOpenAi(html.replace('"ui/initialize"', '"ui/unknown"'));
  const { widget, calls } = await stage(t, DEMO_URL, "hotel_searchHotels", { input: HOTELS, edit });
  await widget.getByRole("button").first().click();
  assert.equal((await eventually("the call", () => calls[0])).name, "hotel_getHotelDetails");
  await widget.getByText("Check-in").waitFor();
});

test("a user's text stays text, and a refusal is shown", async (t) => {
  const destination = "<b>Berlin</b>";
  const found = await stage(t, DEMO_URL, "hotel_searchHotels", { input: { ...HOTELS, destination } });
  await found.widget.getByRole("heading", { name: `Hotels in ${destination}` }).waitFor();
  const refused = await stage(t, DEMO_URL, "hotel_searchHotels", { input: { ...HOTELS, checkOut: "2026-05-01" } });
  await refused.widget.getByText("checkOut cannot be before checkIn").waitFor();
});

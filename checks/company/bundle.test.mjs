// The bundle's zips and layer, under the runtime emulator and in front of two teams' servers.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PORTICO, freePort, rpc, start } from "../lambda/local.mjs";
import { Stack } from "../lambda/stack.mjs";
import { COMPANY, unpack } from "./unpack.mjs";

/** @param {string} vertical */
async function team(vertical) {
  const port = await freePort();
  await start([PORTICO, "mock", vertical, "--port", `${port}`], port);
  return `http://127.0.0.1:${port}/mcp`;
}

const stack = new Stack();
const { built, config } = unpack();
await stack.start(config, built);
const urls = { TRAINS_URL: await team("bahn"), CARS_URL: await team("mietwagen") };
const tools = async () => (await rpc(`${stack.api}/mcp`, "tools/list")).tools.map((/** @type {any} */ it) => it.name);

test("a deploy is refused until the stack's secret is complete, and then serves both teams", async () => {
  stack.secret = { PORTICO_SECRET: "s".repeat(64), ...urls };
  assert.match((await stack.deploy()).Reason, /TRAINS_TOKEN is not set/);
  stack.secret.TRAINS_TOKEN = "a team's credential";
  assert.equal((await stack.deploy()).Status, "SUCCESS");

  assert.deepEqual(await tools(), ["cars_searchCars", "cars_getCarDetails", "trains_searchTrains", "trains_getTrainDetails"]);
  const search = { origin: "Berlin", destination: "Hamburg", departureDate: "2026-07-10" };
  const found = await rpc(`${stack.api}/mcp`, "tools/call", { name: "trains_searchTrains", arguments: search });
  assert.equal(found.structuredContent.connections.length, 5);
});

test("the pages answer without any team's address or credential", async () => {
  assert.deepEqual(Object.keys(stack.pagesSecret), ["PORTICO_SECRET"]);
  const headers = { authorization: `Bearer ${await stack.operate(["token"])}` };
  for (const page of ["dashboard", "logs", "sandbox"]) {
    assert.match(await (await fetch(`${stack.api}/${page}`, { headers })).text(), /trains_searchTrains/, page);
  }
});

test("a rehearsal shows a new team, and publishes nothing", async () => {
  const file = join(COMPANY, "teams/hotels.toml");
  writeFileSync(file, `[verticals.hotels]\nurl = "${await team("hotel")}"`);
  const shown = await stack.operate(["rehearse", "--config", join(COMPANY, "portico.toml")]);
  rmSync(file);
  assert.match(shown, /hotels.*searchHotels/);
  assert.doesNotMatch(await stack.operate(["status"]), /hotels/);
});

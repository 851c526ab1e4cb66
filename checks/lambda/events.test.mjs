// The files under events/, as `sam local invoke` would run them.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, emulate, serve } from "./local.mjs";
import { binaryOf, functions } from "./template.mjs";

/** What the answer to each file must hold. @type {Record<string, RegExp>} */
const EXPECTED = {
  "dashboard/feedback.json": /versicherung_estimateInsuranceRisk/,
  "dashboard/overview.json": /<html.*hotel_searchHotels/s,
  "logs/calls.json": /"calls":\[\]/,
  "mcp/health.json": /"status":"healthy"/,
  "mcp/initialize.json": /"serverInfo"/,
  "mcp/tools-call.json": /"structuredContent".*"hotels"/,
  "mcp/tools-list.json": /"hotel_searchHotels"/,
  "refresh/schedule.json": /"catalogVersion":1/,
  "sandbox/page.json": /<html.*Sandbox/s,
};

/** `sam local` gives a `!Ref` the value of its logical id. */
const SAM_LOCAL = {
  AWS_SAM_LOCAL: "true",
  PORTICO_CONTROL_TABLE: "ControlTable",
  PORTICO_TELEMETRY_TABLE: "TelemetryTable",
  PORTICO_SECRET_ID: "Secret",
  PORTICO_STORE: "",
};

/** @param {string} file */
const read = (file) => JSON.parse(readFileSync(join(ROOT, "events", file), "utf8"));

// The others are further uses of one of these binaries.
for (const id of functions.filter((it) => it.toLowerCase() === `${binaryOf(it)}function`)) {
  test(`${id} answers its events and asks nothing of AWS`, async () => {
    let asked = 0;
    const aws = await serve(async () => ({ status: 500, body: `${++asked}` }));
    const { invoke } = await emulate(id, { ...SAM_LOCAL, AWS_ENDPOINT_URL: aws });
    for (const name of readdirSync(join(ROOT, "events", binaryOf(id)))) {
      const file = `${binaryOf(id)}/${name}`;
      const answer = await invoke(read(file));
      assert.equal(answer.statusCode ?? 200, 200, file);
      assert.match(answer.body ?? JSON.stringify(answer), EXPECTED[file]);
    }
    assert.equal(asked, 0);
  });
}

test("the endpoint outlives a bad event, finds its routes under a stage, and opens no stream", async () => {
  const { invoke } = await emulate("McpFunction", SAM_LOCAL);
  assert.ok((await invoke({ not: "a request" })).errorMessage);

  const staged = { ...read("mcp/tools-list.json"), rawPath: "/live/mcp" };
  staged.requestContext.stage = "live";
  assert.equal((await invoke(staged)).statusCode, 200);

  const stream = { ...read("mcp/health.json"), rawPath: "/mcp" };
  stream.headers.accept = "text/event-stream";
  assert.equal((await invoke(stream)).statusCode, 405);
});

test("the endpoint takes payload format 1.0, and a header that the gateway has joined", async () => {
  const { invoke } = await emulate("McpFunction", SAM_LOCAL);
  const joined = read("mcp/tools-list.json");
  joined.headers["x-mcp-vertical"] = "flug,flight";
  const { headers, body } = joined;
  const requestContext = { stage: "$default", httpMethod: "POST" };
  for (const event of [joined, { version: "1.0", httpMethod: "POST", path: "/mcp", headers, body, requestContext }]) {
    assert.equal(JSON.parse((await invoke(event)).body).result.tools.length, 3);
  }
});

// The official example servers, whose widgets have their tools' names built in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, stage } from "./stage.js";

const { EXAMPLES_URL } = process.env;

// The tool that opens each widget, what shows that its result arrived, a button, and the button's tool.
const CLOCK = {
  opens: "get-time",
  ready: '#server-time:text-matches("^[0-9]{4}-")',
  button: "#get-time-btn",
  calls: "get-time",
};
const MONITOR = {
  opens: "get-system-info",
  ready: '#info-platform:text-matches("[a-z]{3}")',
  button: "#poll-toggle-btn",
  calls: "poll-system-stats",
};
const DEBUG = {
  opens: "debug-tool",
  ready: '#event-log:has-text("toolresult")',
  button: "#call-debug-refresh-btn",
  calls: "debug-refresh",
};

/** @type {(vertical: string, tool: string) => Promise<number>} */
async function recordedCalls(vertical, tool) {
  const query = new URLSearchParams({ vertical, tool, status: "ok", limit: "1000" });
  const reply = await fetch(`${EXAMPLES_URL}/logs?${query}`, { headers: { accept: "application/json" } });
  return (await reply.json()).calls.length;
}

/**
 * Presses the button, and checks by Portico's own records that the call reached `vertical`.
 * @param {import("node:test").TestContext} t
 * @param {typeof CLOCK} example
 * @param {string} vertical
 * @param {{prefix?: string, host?: "portico" | "official"}} options
 */
async function pressButton(t, example, vertical, { prefix = `${vertical}_`, host } = {}) {
  const name = prefix + example.calls;
  const expected = (await recordedCalls(vertical, name)) + (example.opens === example.calls ? 2 : 1);
  const { widget, calls } = await stage(t, EXAMPLES_URL, prefix + example.opens, { host });
  await widget.locator(example.ready).waitFor();
  await widget.locator(example.button).click();

  const call = await eventually("the button's call", () => calls.find((call) => call.name.endsWith(example.calls)));
  assert.equal(call.name, name);
  await eventually("its record", async () => (await recordedCalls(vertical, name)) >= expected);
  return { widget, result: call.result };
}

for (const host of /** @type {const} */ (["portico", "official"])) {
  for (const vertical of ["clock", "second-clock"]) {
    test(`the clock mounted as ${vertical} shows a new time, in the ${host} host`, async (t) => {
      const { widget, result } = await pressButton(t, CLOCK, vertical, { host });
      await widget.getByText(result.structuredContent.time).waitFor();
    });
  }

  test(`the system monitor polls its app-only tool, in the ${host} host`, async (t) => {
    const { widget } = await pressButton(t, MONITOR, "system-monitor", { host });
    await widget.locator('#memory-percent:text-matches("[0-9]%")').waitFor();
  });

  test(`the debug app refreshes, in the ${host} host`, async (t) => {
    await pressButton(t, DEBUG, "debug", { host });
  });
}

test("with the bridge off, the same test fails", async (t) => {
  await assert.rejects(pressButton(t, CLOCK, "unbridged"), { actual: "get-time", expected: "unbridged_get-time" });
});

test("with no prefix, no bridge is needed", async (t) => {
  await pressButton(t, DEBUG, "unprefixed", { prefix: "" });
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setting } from "../mcp.js";
import search from "./search.json" with { type: "json" };

const targets = { HTTP: [`${setting("URL")}/mcp`], stdio: [setting("PORTICO"), "serve", "--"] };

for (const [transport, target] of Object.entries(targets)) {
  for (const era of ["legacy", "modern"]) {
    /** @param {string[]} request */
    const inspect = (...request) =>
      execFileSync(
        "mcp-inspector",
        ["--cli", ...target, "--protocol-era", era, "--format", "json", "--method", ...request],
        { encoding: "utf8", stdio: "pipe", env: { ...process.env, HOME: setting("SCRATCH") } },
      );

    test(`the Inspector works over ${transport} in the ${era} era`, () => {
      assert.match(inspect("tools/list", "--strict"), /"hotel_searchHotels"/);
      const call = ["--tool-name", "hotel_searchHotels", "--tool-args-json", JSON.stringify(search)];
      assert.match(inspect("tools/call", ...call), /"structuredContent".*Berlin/s);
    });
  }
}

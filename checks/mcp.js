// What the checks that use the official TypeScript client share.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";

/**
 * A variable that the `run` script must have set.
 * @param {string} name
 */
export function setting(name) {
  const value = process.env[name];
  assert.ok(value, `${name} is not set; start this check through its run script`);
  return value;
}

/** @param {string} url */
export function overHttp(url) {
  return new StreamableHTTPClientTransport(new URL(url));
}

/**
 * @param {string} command
 * @param {string[]} args
 */
export function overStdio(command, ...args) {
  return new StdioClientTransport({ command, args, stderr: "ignore" });
}

/**
 * A client that is closed when the test ends.
 * @param {import("node:test").TestContext} test
 * @param {import("@modelcontextprotocol/client").Transport} transport
 * @param {"legacy" | "auto" | { pin: string }} mode
 */
export async function connect(test, transport, mode = "legacy") {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const options = { capabilities: { extensions }, versionNegotiation: { mode } };
  const client = new Client({ name: "check", version: "1" }, options);
  test.after(() => client.close());
  await client.connect(transport);
  return client;
}

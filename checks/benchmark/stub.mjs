// The vertical behind every gateway in the benchmark: stateless, JSON replies.
// PORT, and OPTIONS as JSON: `tools` (20), `items` in a result (24, about 2 KB), `nested` arrays beside
// them (0; each takes 18 bytes), `sessions`, `hangCalls`. It is also an issuer, with /jwks and /token.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SignJWT } from "jose";

/** @type {{tools: number, items: number, nested: number, sessions: boolean, hangCalls: boolean}} */
const options = { tools: 20, items: 24, nested: 0, sessions: false, hangCalls: false, ...JSON.parse(process.env.OPTIONS ?? "{}") };

/** @param {Record<string, object>} properties @param {string[]} required */
const objectOf = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const product = objectOf({ sku: { type: "string" }, name: { type: "string" }, price: { type: "number" } });

const tools = Array.from({ length: options.tools }, (_, number) => ({
  name: `tool_${number}`,
  title: `Tool ${number}`,
  description: `Searches shelf ${number} of the warehouse by keyword, and returns the matching products with their prices.`,
  inputSchema: objectOf(
    {
      query: { type: "string", minLength: 1, description: "Keywords" },
      limit: { type: "integer", minimum: 1, maximum: 50 },
      id: { type: "integer" },
    },
    ["query"],
  ),
  outputSchema: objectOf({ items: { type: "array", items: product } }),
  annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
}));
const items = Array.from({ length: options.items }, (_, number) => ({
  sku: `SKU-${1000 + number}`,
  name: `Insulated travel mug with lid, size ${number}`,
  price: 12.5 + number,
}));
const nested = options.nested ? Array(options.nested).fill([[[[[[[[0]]]]]]]]) : undefined;

const results = new Map(
  Object.entries({
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "stub", version: "1" } },
    ping: {},
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "stub-ok" }], structuredContent: { items, nested }, _meta: { "example.com/shelf": 1 } },
  }).map(([method, result]) => [method, `"result":${JSON.stringify(result)}`]),
);
const unknownMethod = '"error":{"code":-32601,"message":"Method not found"}';

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const token = new SignJWT({ iss: "https://issuer.example", aud: "benchmark", sub: "someone", scope: "read" });
const documents = new Map([
  ["/jwks", JSON.stringify({ keys: [{ ...publicKey.export({ format: "jwk" }), kid: "1" }] })],
  ["/token", await token.setProtectedHeader({ alg: "RS256", kid: "1" }).setExpirationTime("1h").sign(privateKey)],
]);
const sessions = new Set();

createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
  if (documents.has(request.url ?? "")) return void response.end(documents.get(request.url ?? ""));
  if (request.method !== "POST") return void response.writeHead(405).end();
  const { id, method } = JSON.parse(await text(request).catch(() => "{}"));
  if (id === undefined) return void response.writeHead(202).end();
  if (options.hangCalls && method === "tools/call") return;
  if (options.sessions && method === "initialize") {
    const session = randomUUID();
    sessions.add(session);
    response.setHeader("mcp-session-id", session);
  } else if (options.sessions && !sessions.has(request.headers["mcp-session-id"])) {
    return void response.writeHead(400).end();
  }
  response.setHeader("content-type", "application/json");
  response.end(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${results.get(method) ?? unknownMethod}}`);
}).listen(Number(process.env.PORT), "127.0.0.1");

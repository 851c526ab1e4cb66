// Two teams' servers on the official SDK. Each refuses what jose cannot verify, and its tools
// answer with the claims that it did.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { setting } from "../mcp.js";

const team = setting("TEAM");

/** @param {string} issuer @param {string} path */
const trusting = (issuer, path) => ({ issuer, keys: createRemoteJWKSet(new URL(issuer + path)) });
const trusted = new Map([
  ["/signed", trusting(setting("URL"), "/.well-known/jwks.json")],
  ["/issued", trusting(setting("ISSUER"), "/jwks")],
]);

/** @param {import("node:http").IncomingMessage} request */
async function verify({ url = "", headers }) {
  const trust = trusted.get(url);
  const token = headers.authorization?.replace(/^Bearer /, "");
  if (!trust || !token) throw new Error("no token");
  const { payload } = await jwtVerify(token, trust.keys, {
    issuer: trust.issuer,
    audience: team + url,
  });
  return payload;
}

createServer(async (request, response) => {
  const claims = await verify(request).catch((error) => console.error(String(error)));
  if (!claims) return void response.writeHead(401, { "www-authenticate": "Bearer" }).end();

  const server = new McpServer({ name: "team", version: "1.0.0" });
  const annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
  for (const name of ["get_items", "get_orders"]) {
    const description = `Lists the ${name.slice(4)} that the caller may see.`;
    server.registerTool(name, { description, annotations }, () => ({
      content: [],
      structuredContent: claims,
    }));
  }
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}).listen(Number(new URL(team).port), "127.0.0.1");

// A team's server on the TypeScript SDK's defaults. CHANGES lists what it has changed so far.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { z as zod3 } from "zod/v3";
import { z as zod4 } from "zod/v4";
import { setting } from "../mcp.js";

const changes = setting("CHANGES").split(",");
const z = changes.includes("zod 4") ? /** @type {typeof zod3} */ (/** @type {unknown} */ (zod4)) : zod3;
const argument = changes.includes("renamed argument") ? "query" : "q";
const hasStock = changes.includes("result field");

function shop() {
  const server = new McpServer({ name: "shop", version: "1.0.0" });
  const item = z.object({ name: z.string(), ...(hasStock && { inStock: z.boolean() }) });
  const search = {
    description: "Searches the shop's items.",
    inputSchema: {
      [argument]: z.string(),
      ...(changes.includes("optional argument") && { limit: z.number().int().optional() }),
    },
    outputSchema: { items: z.array(item) },
    ...(argument === "query" && { _meta: { "portico/adapter": { rename_arguments: { q: "query" } } } }),
  };
  server.registerTool("search", search, (/** @type {Record<string, unknown>} */ sent) => {
    const found = { items: [{ name: sent[argument], ...(hasStock && { inStock: true }) }] };
    return { content: [{ type: "text", text: JSON.stringify(found) }], structuredContent: found };
  });
  const booking = {
    seats: z.number().int().positive(),
    offset: z.number().int(),
    contact: z.string().email(),
    id: z.string().uuid(),
    day: z.string().date(),
    at: z.string().datetime(),
    page: z.string().url(),
    note: z.string().nullable(),
    tags: z.record(z.string(), z.string()),
  };
  const book = { description: "Books a table.", inputSchema: booking, outputSchema: booking };
  server.registerTool("book", book, (sent) => ({ content: [], structuredContent: sent }));
  return server;
}

const app = express().use(express.json());
app.post("/mcp", async (request, response) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await shop().connect(transport);
  await transport.handleRequest(request, response, request.body);
});
app.listen(Number(setting("TYPESCRIPT_PORT")), "127.0.0.1");

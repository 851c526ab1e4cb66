// A server on the official TypeScript SDK that keeps a basket for each session, as the SDK's
// examples do: Streamable HTTP at /mcp, and HTTP+SSE at /sse.
import { randomUUID } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema, isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import express from "express";

/** @type {Map<unknown, StreamableHTTPServerTransport>} */
const sessions = new Map();
/** @type {Map<unknown, SSEServerTransport>} */
const streams = new Map();

const tools = [
  { name: "add_item", inputSchema: { type: "object", properties: { item: { type: "string" } } } },
  { name: "get_basket", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
];

function shop() {
  const server = new Server({ name: "shop", version: "1.0.0" }, { capabilities: { tools: {} } });
  /** @type {unknown[]} */
  const basket = [];
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    if (params.name === "add_item") basket.push(params.arguments?.item);
    return { content: [{ type: "text", text: basket.join(",") }] };
  });
  return server;
}

const app = express().use(express.json());

app.all("/mcp", async (request, response) => {
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport && isInitializeRequest(request.body)) {
    const opened = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, opened),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await shop().connect((transport = opened));
  }
  if (transport) return transport.handleRequest(request, response, request.body);
  response.status(400).json({ jsonrpc: "2.0", id: null, error: { code: -32000, message: "No valid session ID" } });
});

app.get("/sse", async (_, response) => {
  const transport = new SSEServerTransport("/messages", response);
  streams.set(transport.sessionId, transport);
  await shop().connect(transport);
});

app.post("/messages", async (request, response) => {
  const transport = streams.get(request.query.sessionId);
  if (transport) return transport.handlePostMessage(request, response, request.body);
  response.sendStatus(404);
});

app.get("/sessions", (_, response) => void response.json(sessions.size));

app.listen(Number(process.argv[2]), "127.0.0.1");

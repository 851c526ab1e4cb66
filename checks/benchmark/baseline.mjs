// The yardstick: a gateway as most teams would write it, on the official TypeScript SDK, Express and
// AJV. It lists from memory and validates both ways, and has no guard and no telemetry.
// PORT, and UPSTREAMS as a JSON object from prefix to URL.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import express from "express";

const identity = { name: "baseline", version: "1" };
// Left to itself the SDK makes a new AJV for each request's Server. Sharing one is the tuning.
const ajv = new AjvJsonSchemaValidator();
/** @param {object} schema */
const compile = (schema) => ajv.getValidator(schema);

/** @param {[string, string]} upstream */
async function routesOf([prefix, url]) {
  const client = new Client(identity);
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return (await client.listTools()).tools.map((tool) => ({
    client,
    ownName: tool.name,
    listed: { ...tool, name: `${prefix}_${tool.name}` },
    checkInput: compile(tool.inputSchema),
    checkOutput: compile(tool.outputSchema ?? {}),
  }));
}

const routes = (await Promise.all(Object.entries(JSON.parse(process.env.UPSTREAMS ?? "{}")).map(routesOf))).flat();
const byName = new Map(routes.map((route) => [route.listed.name, route]));

/** @param {mcp.CallToolRequest} request @returns {Promise<mcp.CallToolResult>} */
async function callTool({ params }) {
  const route = byName.get(params.name);
  if (!route) throw new mcp.McpError(mcp.ErrorCode.InvalidParams, "Unknown tool");
  let { errorMessage } = route.checkInput(params.arguments ?? {});
  if (!errorMessage) {
    const call = { method: "tools/call", params: { ...params, name: route.ownName } };
    const result = await route.client.request(call, mcp.CallToolResultSchema);
    errorMessage = route.checkOutput(result.structuredContent).errorMessage;
    if (!errorMessage) return result;
  }
  return { isError: true, content: [{ type: "text", text: errorMessage }] };
}

express()
  .post("/mcp", express.json(), async (request, response) => {
    const server = new Server(identity, { capabilities: { tools: {} }, jsonSchemaValidator: ajv });
    server.setRequestHandler(mcp.ListToolsRequestSchema, () => ({ tools: routes.map((route) => route.listed) }));
    server.setRequestHandler(mcp.CallToolRequestSchema, callTool);
    response.on("close", () => server.close());
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  })
  .listen(Number(process.env.PORT), "127.0.0.1");

//! JSON-RPC and both MCP eras as lossless views over JSON.

//! The public MCP endpoint.

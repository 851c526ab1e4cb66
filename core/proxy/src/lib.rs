//! The MCP proxy: routing and the call pipeline.

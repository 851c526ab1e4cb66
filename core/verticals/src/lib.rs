//! Clients for MCP servers over HTTP and over a child process.

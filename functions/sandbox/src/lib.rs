//! Chat with a model, as a client of the MCP endpoint.

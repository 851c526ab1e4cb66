//! What Portico's tests share: a scripted MCP server, the corpus, child processes.

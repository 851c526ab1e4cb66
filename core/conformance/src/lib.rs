//! A linter for MCP catalogs: definitions in, findings out.

/// The revision without a handshake: every request names its version and capabilities.
pub const MODERN_VERSION: &str = "2026-07-28";

/// The revisions that open with `initialize`, newest first.
pub const LEGACY_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// Every revision that Portico speaks, newest first.
pub const VERSIONS: [&str; 5] = {
    let [a, b, c, d] = LEGACY_VERSIONS;
    [MODERN_VERSION, a, b, c, d]
};

/// The two families of MCP revisions, which differ in framing, errors and required fields.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

/// The `_meta` keys that MCP reserves.
pub mod meta_key {
    pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
}

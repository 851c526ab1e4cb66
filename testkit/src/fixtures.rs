use std::{
    net::TcpListener,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

pub fn repo_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// A loopback port on which nothing listens just now.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A read-only tool that takes any arguments and, given a name like `get_room`, passes the rules.
pub fn tool(name: &str) -> Value {
    json!({
        "name": name,
        "description": "Looks up one record by its identifier.",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false},
    })
}

/// A [`tool`] that links the widget at `uri`.
pub fn widget_tool(name: &str, uri: &str) -> Value {
    let mut tool = tool(name);
    tool["_meta"] = json!({"ui": {"resourceUri": uri}});
    tool
}

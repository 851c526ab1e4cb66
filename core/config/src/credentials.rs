//! A config for those who call no vertical, and so need none of their credentials.

use toml::{Table, Value};

use crate::{ConfigError, ConfigSource};

/// For a value that is not known. It reads as a URL, a header and a name, so that the rest of the
/// config can still be loaded.
pub const STAND_IN: &str = "https://unset.invalid";

/// The keys of a vertical that say where its servers are, or what proves Portico to them.
const OF_A_VERTICAL: &str =
    "url candidate_url command env headers candidate_headers auth tls notify settings";

impl ConfigSource {
    /// The same config in one text, with [`STAND_IN`] for each address or credential that has a
    /// variable in it.
    pub fn without_credentials(&self) -> Result<Self, ConfigError> {
        let text = self.flattened()?;
        // Whoever loads it is told what is wrong, and where.
        let Ok(mut table) = text.parse::<Table>() else { return Ok(Self::built_in(text)) };
        let verticals = table.get_mut("verticals").and_then(Value::as_table_mut);
        for (_, vertical) in verticals.into_iter().flatten() {
            OF_A_VERTICAL.split(' ').for_each(|key| stand_in(vertical.get_mut(key)));
        }
        stand_in(table.get_mut("telemetry").and_then(|telemetry| telemetry.get_mut("otlp")));
        Ok(Self { path: self.path.clone(), ..Self::built_in(table.to_string()) })
    }

    /// Whether it has `${name}`, with or without a default.
    pub fn uses_variable(&self, name: &str) -> bool {
        let forms = [format!("${{{name}}}"), format!("${{{name}:-")];
        self.files().any(|(_, text)| forms.iter().any(|form| text.contains(form)))
    }
}

fn stand_in(value: Option<&mut Value>) {
    match value {
        Some(Value::String(text)) if text.contains("${") => *text = STAND_IN.into(),
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| stand_in(Some(item))),
        Some(Value::Table(table)) => table.iter_mut().for_each(|(_, item)| stand_in(Some(item))),
        _ => {}
    }
}

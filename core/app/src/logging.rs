//! The process's own log, which goes to stderr: stdout belongs to results and to stdio clients.

use std::io::{self, Write};

use portico_telemetry::escape_controls;
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use portico_config::{ConfigError, Environment};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum LogFormat {
    Text,
    /// One object a line, for CloudWatch.
    Json,
}

/// Starts logging at `LOG_LEVEL`, or at `default` where that is unset.
pub fn start_logging(
    environment: &Environment,
    default: Level,
    format: LogFormat,
) -> Result<(), ConfigError> {
    let level = match environment.get("LOG_LEVEL").map(str::to_ascii_uppercase).as_deref() {
        None => default,
        Some("DEBUG" | "TRACE") => Level::DEBUG,
        Some("INFO") => Level::INFO,
        Some("WARNING" | "WARN") => Level::WARN,
        Some("ERROR" | "CRITICAL") => Level::ERROR,
        Some(_) => {
            let problem = "must be DEBUG, INFO, WARNING or ERROR";
            return Err(ConfigError::Variable { name: "LOG_LEVEL", problem });
        }
    };
    // Libraries would log addresses and headers at the finer levels.
    let filter = Targets::new().with_default(Level::ERROR).with_target("portico", level);
    let log = tracing_subscriber::registry().with(filter);
    let lines = fmt::layer().with_writer(|| OneLine).with_target(false);
    match format {
        LogFormat::Text => log.with(lines).init(),
        LogFormat::Json => log.with(lines.json().flatten_event(true).with_span_list(false)).init(),
    }
    Ok(())
}

/// Keeps each event, which is written in one piece, on one line of stderr. Many quote a server.
struct OneLine;

impl Write for OneLine {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = escape_controls(String::from_utf8_lossy(event).trim_end_matches('\n')) + "\n";
        io::stderr().write_all(line.as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

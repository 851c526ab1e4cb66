//! What a process writes: MCP among stray prints on stdout, and its log on stderr.

use std::{collections::VecDeque, sync::Arc};

use memchr::memmem::find;
use portico_protocol::VerticalError;
use tokio::{
    process::{ChildStderr, ChildStdout},
    sync::mpsc,
};

use super::lines::Lines;
use crate::{
    ReplyLimits,
    incoming::{Answer, Incoming},
    waiting::Waiting,
};

const KEPT_LOG_LINES: usize = 8;

pub(super) struct Reader {
    pub(super) waiting: Arc<Waiting>,
    pub(super) input: mpsc::Sender<Vec<u8>>,
    pub(super) limits: ReplyLimits,
}

impl Reader {
    pub(super) async fn read(&self, stdout: ChildStdout) {
        let widest = self.limits.for_lists();
        let mut lines = Lines::new(stdout, widest.max_bytes);
        while let Some(line) = lines.next().await {
            // A print with no line break ends up before the next message.
            let bytes = line.bytes.trim_ascii();
            let is_json = bytes.starts_with(b"{") || bytes.starts_with(b"[{");
            let start = if is_json { None } else { find(bytes, br#"{""#) };
            let bytes = &bytes[start.unwrap_or_default()..];
            let is_log_line =
                |outcome: &Answer| outcome.is_err() && find(bytes, b"jsonrpc").is_none();
            match Incoming::parse(bytes, widest.max_depth) {
                Ok(Incoming::Response { outcome, .. }) if is_log_line(&outcome) => {}
                Ok(Incoming::Response { id, outcome }) => {
                    self.waiting.deliver(&id, outcome, bytes.len())
                }
                Ok(Incoming::Request { answer }) => drop(self.input.try_send(answer)),
                Ok(Incoming::Notification) => {}
                Err(_) if line.is_cut => {
                    self.waiting.fail_only(|limit| VerticalError::TooLarge { limit })
                }
                Err(error) if bytes.starts_with(br#"{"jsonrpc""#) => {
                    self.waiting.fail_only(|_| error)
                }
                // Banners and stray prints are common, and harm no request.
                Err(_) => tracing::debug!("a vertical wrote something other than MCP to stdout"),
            }
        }
    }
}

/// Keeps the last lines, which usually say why a server stopped.
pub(super) async fn keep_log(stderr: ChildStderr, log: &mut VecDeque<String>) {
    let mut lines = Lines::new(stderr, 1024);
    while let Some(mut line) = lines.next().await {
        line.bytes.truncate(1024);
        let line = String::from_utf8_lossy(line.bytes.trim_ascii()).into_owned();
        tracing::debug!(?line, "a vertical wrote to stderr");
        if log.len() == KEPT_LOG_LINES {
            log.pop_front();
        }
        log.push_back(line);
    }
}

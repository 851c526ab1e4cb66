//! Concurrent requests over one process's standard streams.

use std::{
    collections::{HashMap, VecDeque},
    io::ErrorKind,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use memchr::memmem::find;
use portico_protocol::{Method, VerticalError, VerticalRequest};
use serde_json::Value;
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::{mpsc, oneshot},
    task::AbortHandle,
    time::timeout,
};

use super::{ChildSettings, group::Group, lines::Lines};
use crate::{
    ReplyLimits,
    dialect::{self, Dialect},
    incoming::{Answer, Incoming, garbled},
};

const QUEUED_LINES: usize = 32;
const KEPT_LOG_LINES: usize = 8;
/// How long a process's exit and the end of its output may lie apart.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// A running server. Dropping it ends the server.
pub(super) struct Process {
    input: mpsc::Sender<Vec<u8>>,
    waiting: Arc<Waiting>,
    limits: ReplyLimits,
    last_id: AtomicU64,
    supervisor: AbortHandle,
}

/// The unanswered requests by id; `None` once the process has ended.
struct Waiting(Mutex<Option<HashMap<u64, Waiter>>>);

struct Waiter {
    reply: oneshot::Sender<Answer>,
    limits: ReplyLimits,
}

impl Process {
    pub(super) fn start(settings: &ChildSettings) -> Result<Self, VerticalError> {
        let group = Group::start(settings).map_err(|error| {
            VerticalError::Unreachable(match error.kind() {
                ErrorKind::NotFound => "its program was not found; check the command".to_owned(),
                other => format!("its command cannot be started: {other}"),
            })
        })?;
        let (input, lines) = mpsc::channel(QUEUED_LINES);
        let waiting = Arc::new(Waiting(Mutex::new(Some(HashMap::new()))));
        let limits = settings.limits;
        let reader = Reader { waiting: waiting.clone(), input: input.clone(), limits };
        let supervisor = tokio::spawn(supervise(group, lines, reader)).abort_handle();
        Ok(Self { input, waiting, limits, last_id: AtomicU64::new(0), supervisor })
    }

    pub(super) fn is_running(&self) -> bool {
        self.waiting.lock().is_some()
    }

    pub(super) async fn tell(&self, line: Vec<u8>) -> Result<(), VerticalError> {
        self.input.send(line).await.map_err(|_| ended())
    }

    pub(super) async fn ask(&self, dialect: Dialect, request: &VerticalRequest) -> Answer {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (reply, answer) = oneshot::channel();
        let waiter = Waiter { reply, limits: self.limits.for_method(request.method) };
        self.waiting.lock().as_mut().ok_or_else(ended)?.insert(id, waiter);
        let _pending = Pending { process: self, id, method: request.method };
        self.tell(dialect.encode(id, request)).await?;
        answer.await.unwrap_or_else(|_| Err(VerticalError::Interrupted("it was stopped".into())))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.supervisor.abort();
    }
}

fn ended() -> VerticalError {
    VerticalError::Unreachable("its process has ended".to_owned())
}

/// Forgets and cancels a request whose caller stopped waiting.
struct Pending<'a> {
    process: &'a Process,
    id: u64,
    method: Method,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let is_handshake = matches!(self.method, Method::Initialize | Method::Discover);
        if self.process.waiting.take(self.id).is_some() && !is_handshake {
            let _ = self.process.input.try_send(dialect::cancellation(self.id));
        }
    }
}

impl Waiting {
    fn lock(&self) -> MutexGuard<'_, Option<HashMap<u64, Waiter>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, id: u64) -> Option<Waiter> {
        self.lock().as_mut()?.remove(&id)
    }

    /// The only unanswered request, for a reply that does not say whose it is.
    fn take_only(&self) -> Option<Waiter> {
        let mut waiters = self.lock();
        waiters.as_mut().filter(|all| all.len() == 1)?.drain().next().map(|(_, waiter)| waiter)
    }
}

async fn supervise(mut group: Group, lines: mpsc::Receiver<Vec<u8>>, reader: Reader) {
    let server = &mut group.server;
    let pipes = (server.stdin.take(), server.stdout.take(), server.stderr.take());
    let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all are piped") };
    let mut log = VecDeque::new();
    {
        let output = async { tokio::join!(reader.read(stdout), keep_log(stderr, &mut log)) };
        let exit = async {
            tokio::select! {
                _ = server.wait() => {}
                () = write_lines(stdin, lines) => {}
            }
            tokio::time::sleep(LAST_WORDS).await;
        };
        // A grandchild may keep the pipes open, so the exit alone must end the wait too.
        tokio::select! {
            _ = output => {}
            () = exit => {}
        }
    }
    let waiters = reader.waiting.lock().take();
    let ending = match timeout(LAST_WORDS, server.wait()).await {
        Ok(Ok(status)) => format!("its process ended ({status})"),
        _ => "its process closed its standard streams".to_owned(),
    };
    tracing::warn!(stderr = ?log, "a vertical stopped: {ending}");
    for (_, waiter) in waiters.into_iter().flatten() {
        let _ = waiter.reply.send(Err(VerticalError::Interrupted(ending.clone())));
    }
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::Receiver<Vec<u8>>) {
    while let Some(mut line) = lines.recv().await {
        line.push(b'\n');
        if stdin.write_all(&line).await.is_err() {
            return;
        }
    }
}

/// Keeps the last lines, which usually say why a server stopped.
async fn keep_log(stderr: ChildStderr, log: &mut VecDeque<String>) {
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

struct Reader {
    waiting: Arc<Waiting>,
    input: mpsc::Sender<Vec<u8>>,
    limits: ReplyLimits,
}

impl Reader {
    async fn read(&self, stdout: ChildStdout) {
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
                Ok(Incoming::Response { id, outcome }) => self.deliver(&id, outcome, bytes.len()),
                Ok(Incoming::Request { answer }) => drop(self.input.try_send(answer)),
                Ok(Incoming::Notification) => {}
                Err(_) if line.is_cut => self.fail_only(|limit| VerticalError::TooLarge { limit }),
                Err(error) if bytes.starts_with(br#"{"jsonrpc""#) => self.fail_only(|_| error),
                // Banners and stray prints are common, and harm no request.
                Err(_) => tracing::debug!("a vertical wrote something other than MCP to stdout"),
            }
        }
    }

    fn deliver(&self, id: &Value, outcome: Answer, size: usize) {
        let waiter = match id.as_u64() {
            Some(id) => self.waiting.take(id),
            None if matches!(outcome, Err(VerticalError::Rpc(_))) => self.waiting.take_only(),
            None => None,
        };
        let Some(Waiter { reply, limits }) = waiter else { return };
        let _ = reply.send(match outcome {
            _ if size > limits.max_bytes => {
                Err(VerticalError::TooLarge { limit: limits.max_bytes })
            }
            Ok(result) if 2 + depth(result.values()) > limits.max_depth => {
                Err(garbled("it is nested too deeply"))
            }
            outcome => outcome,
        });
    }

    fn fail_only(&self, error: impl FnOnce(usize) -> VerticalError) {
        if let Some(Waiter { reply, limits }) = self.waiting.take_only() {
            let _ = reply.send(Err(error(limits.max_bytes)));
        }
    }
}

/// The levels of arrays and objects among `values`.
fn depth<'a>(values: impl Iterator<Item = &'a Value>) -> usize {
    let levels = values.map(|value| match value {
        Value::Array(items) => 1 + depth(items.iter()),
        Value::Object(members) => 1 + depth(members.values()),
        _ => 0,
    });
    levels.max().unwrap_or_default()
}

//! Concurrent requests over one process's standard streams.

use std::{
    collections::VecDeque,
    io::ErrorKind,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use portico_protocol::{Method, Object, VerticalError, VerticalRequest};
use tokio::{
    io::AsyncWriteExt,
    process::ChildStdin,
    sync::mpsc,
    task::AbortHandle,
    time::{sleep, sleep_until, timeout},
};

use super::{
    ChildSettings,
    group::Group,
    output::{Reader, keep_log},
};
use crate::{
    ReplyLimits,
    dialect::{self, Dialect},
    incoming::Answer,
    waiting::Waiting,
};

const QUEUED_LINES: usize = 32;
/// How long a process's exit and the end of its output may lie apart.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// How long a process that let a request time out may then leave a ping unanswered too.
const BLOCKED_AFTER: Duration = Duration::from_secs(5);

/// A running server. Dropping it ends the server.
pub(super) struct Process {
    input: mpsc::Sender<Vec<u8>>,
    waiting: Arc<Waiting>,
    limits: ReplyLimits,
    last_id: AtomicU64,
    /// From then on, its stderr may quote what a user gave.
    has_met_users: Arc<AtomicBool>,
    supervisor: AbortHandle,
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
        let waiting = Arc::new(Waiting::new());
        let limits = settings.limits;
        let reader = Reader { waiting: waiting.clone(), input: input.clone(), limits };
        let has_met_users = Arc::<AtomicBool>::default();
        let supervised = supervise(group, lines, reader, has_met_users.clone());
        let supervisor = tokio::spawn(supervised).abort_handle();
        Ok(Self { input, waiting, limits, last_id: AtomicU64::new(0), has_met_users, supervisor })
    }

    pub(super) fn is_running(&self) -> bool {
        self.waiting.is_open()
    }

    pub(super) async fn tell(&self, line: Vec<u8>) -> Result<(), VerticalError> {
        self.input.send(line).await.map_err(|_| ended())
    }

    pub(super) async fn ask(&self, dialect: Dialect, request: &VerticalRequest) -> Answer {
        use Method::{CallTool, Complete, GetPrompt, ReadResource};
        let is_a_users = matches!(request.method, CallTool | GetPrompt | ReadResource | Complete);
        self.has_met_users.fetch_or(is_a_users, Ordering::Relaxed);
        let id = self.next_id();
        let expected = self.waiting.expect(id, self.limits.for_method(request.method));
        let expected = expected.ok_or_else(ended)?;
        let unanswered = Unanswered { process: self, id, dialect, request };
        let answer = async {
            self.tell(dialect.encode(id, request)).await?;
            expected.answer().await
        };
        let answer = answer.await;
        std::mem::forget(unanswered);
        answer
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Ends the process unless it answers something, be it only a ping, soon after the deadline of
    /// `request`. Until then it may simply be at work.
    fn end_if_blocked(&self, dialect: Dialect, request: &VerticalRequest) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let method = if dialect == Dialect::Modern { Method::Discover } else { Method::Ping };
        let ping = dialect.encode(self.next_id(), &dialect::errand(method, Object::new(), request));
        let (input, waiting) = (self.input.clone(), self.waiting.clone());
        let (supervisor, deadline) = (self.supervisor.clone(), request.deadline);
        let responses = waiting.responses();
        runtime.spawn(async move {
            sleep_until(deadline).await;
            let _full_if_it_reads_nothing = input.try_send(ping);
            sleep(BLOCKED_AFTER).await;
            if waiting.is_open() && waiting.responses() == responses {
                let ending = "its process no longer answered, and was stopped";
                tracing::warn!("a vertical is restarted: {ending}");
                waiting.close().fail(&VerticalError::Interrupted(ending.to_owned()));
                supervisor.abort();
            }
        });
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

/// Cancels a request whose caller stopped waiting.
struct Unanswered<'a> {
    process: &'a Process,
    id: u64,
    dialect: Dialect,
    request: &'a VerticalRequest,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if !matches!(self.request.method, Method::Initialize | Method::Discover) {
            let _ = self.process.input.try_send(dialect::cancellation(self.id));
            self.process.end_if_blocked(self.dialect, self.request);
        }
    }
}

async fn supervise(
    mut group: Group,
    lines: mpsc::Receiver<Vec<u8>>,
    reader: Reader,
    has_met_users: Arc<AtomicBool>,
) {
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
            sleep(LAST_WORDS).await;
        };
        // A grandchild may keep the pipes open, so the exit alone must end the wait too.
        tokio::select! {
            _ = output => {}
            () = exit => {}
        }
    }
    let waiters = reader.waiting.close();
    let ending = match timeout(LAST_WORDS, server.wait()).await {
        Ok(Ok(status)) => format!("its process ended ({status})"),
        _ => "its process closed its standard streams".to_owned(),
    };
    if has_met_users.load(Ordering::Relaxed) {
        tracing::warn!("a vertical stopped: {ending}; LOG_LEVEL=DEBUG shows its stderr");
    } else {
        tracing::warn!(stderr = ?log, "a vertical stopped: {ending}");
    }
    waiters.fail(&VerticalError::Interrupted(ending));
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::Receiver<Vec<u8>>) {
    while let Some(mut line) = lines.recv().await {
        line.push(b'\n');
        if stdin.write_all(&line).await.is_err() {
            return;
        }
    }
}

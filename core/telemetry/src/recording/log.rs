//! Where log lines go.

use std::{
    io::Write,
    mem,
    sync::{Arc, Mutex},
    thread::{self, Thread},
    time::Duration,
};

use super::lock;

const MOST_BUFFERED_BYTES: usize = 4 * 1024 * 1024;
const WRITE_EVERY: Duration = Duration::from_millis(20);

pub(super) enum Log {
    /// The line is out before the reply, so a frozen or ended sandbox cannot take it along.
    Direct(Mutex<Box<dyn Write + Send>>),
    /// A thread writes, so a pipe that nobody reads stops no call.
    Buffered { buffer: Arc<Mutex<Buffer>>, writer: Thread },
}

#[derive(Default)]
pub(super) struct Buffer {
    lines: Vec<u8>,
    dropped: usize,
    is_being_written: bool,
}

impl Log {
    pub(super) fn direct(output: Box<dyn Write + Send>) -> Self {
        Self::Direct(Mutex::new(output))
    }

    pub(super) fn buffered(output: Box<dyn Write + Send>) -> Self {
        let buffer = Arc::<Mutex<Buffer>>::default();
        let shared = buffer.clone();
        let writer = thread::spawn(move || keep_writing(&shared, output)).thread().clone();
        Self::Buffered { buffer, writer }
    }

    /// Writes the parts as one line.
    pub(super) fn write(&self, parts: &[&str]) {
        match self {
            Self::Direct(output) => {
                let line = parts.concat() + "\n";
                let _ = lock(output).write_all(line.as_bytes());
            }
            Self::Buffered { buffer, writer } => {
                let mut buffer = lock(buffer);
                if buffer.lines.len() > MOST_BUFFERED_BYTES {
                    buffer.dropped += 1;
                    return;
                }
                parts.iter().for_each(|part| buffer.lines.extend_from_slice(part.as_bytes()));
                buffer.lines.push(b'\n');
                drop(buffer);
                writer.unpark();
            }
        }
    }

    pub(super) async fn written(&self) {
        let Self::Buffered { buffer, .. } = self else { return };
        let is_waiting = |buffer: &Buffer| buffer.is_being_written || !buffer.lines.is_empty();
        while is_waiting(&lock(buffer)) {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }
}

fn keep_writing(buffer: &Arc<Mutex<Buffer>>, mut output: Box<dyn Write + Send>) {
    let (mut lines, mut is_in_use) = (Vec::new(), true);
    while is_in_use {
        if lock(buffer).lines.is_empty() {
            thread::park_timeout(Duration::from_secs(5));
        }
        is_in_use = Arc::strong_count(buffer) > 1;
        let dropped = {
            let mut buffer = lock(buffer);
            mem::swap(&mut buffer.lines, &mut lines);
            buffer.is_being_written = true;
            mem::take(&mut buffer.dropped)
        };
        if dropped > 0 {
            let _ = writeln!(lines, r#"{{"level":"WARN","event":"log_full","dropped":{dropped}}}"#);
        }
        let _ = output.write_all(&lines);
        lines.clear();
        lock(buffer).is_being_written = false;
        thread::sleep(WRITE_EVERY);
    }
}

//! MCP over stdin and stdout: one JSON-RPC message a line, and nothing else on stdout.

use std::{
    collections::HashMap,
    io::{self, BufRead, Read},
};

use anyhow::Context as _;
use futures_util::{
    FutureExt, StreamExt,
    future::{AbortHandle, abortable},
    stream::FuturesUnordered,
};
use portico_protocol::RequestId;
use portico_proxy::{Context, Proxy, Reply};
use tokio::{io::AsyncWriteExt, sync::mpsc};

/// Past this many, stdin is not read until one has been answered.
const MOST_REQUESTS_AT_ONCE: usize = 256;

/// Answers requests, side by side, until stdin has ended and all of them are answered.
pub(crate) async fn serve(proxy: &Proxy, context: &Context) -> anyhow::Result<()> {
    let mut lines = read_stdin(proxy.limits().request_bytes);
    let mut stdout = tokio::io::stdout();
    let mut watch = proxy.watch(context).await;
    let mut running = FuturesUnordered::new();
    let mut cancellers: HashMap<RequestId, AbortHandle> = HashMap::new();
    let (mut is_open, mut is_initialized) = (true, false);

    while is_open || !running.is_empty() {
        let outgoing = tokio::select! {
            line = lines.recv(), if is_open && running.len() < MOST_REQUESTS_AT_ONCE => {
                match line.map(|line| proxy.parse(&line)) {
                    None => {
                        is_open = false;
                        None
                    }
                    Some(Err(fault)) => Reply::refusal(&fault).body,
                    Some(Ok(message)) => {
                        is_initialized |= message["method"] == "notifications/initialized";
                        if message["method"] == "notifications/cancelled"
                            && let Some(id) = RequestId::new(&message["params"]["requestId"])
                            && let Some(canceller) = cancellers.remove(&id)
                        {
                            canceller.abort();
                        }
                        let id = RequestId::of(&message);
                        let (reply, canceller) = abortable(proxy.handle_parsed(message, context));
                        cancellers.extend(id.clone().map(|id| (id, canceller)));
                        running.push(reply.map(|reply| (id, reply)));
                        None
                    }
                }
            }
            Some((id, reply)) = running.next() => {
                id.and_then(|id| cancellers.remove(&id));
                reply.ok().and_then(|reply| reply.body)
            }
            notice = watch.next_notice(), if is_initialized => Some(notice),
        };
        let Some(message) = outgoing else { continue };
        let written = stdout.write_all(&[&message[..], b"\n"].concat()).await;
        match written.and(stdout.flush().await) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("cannot write to stdout")?,
        }
    }
    Ok(())
}

/// The lines of stdin that are not blank, read on a thread of their own.
fn read_stdin(limit: usize) -> mpsc::Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut stdin, limit) {
            if !line.trim_ascii().is_empty() && sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// One line without its end. Of a line past `limit`, only enough is kept for the proxy to refuse it.
fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let room = (limit as u64).saturating_add("\r\n".len() as u64);
    if input.take(room).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.pop_if(|last| *last == b'\n').is_some() {
        line.pop_if(|last| *last == b'\r');
    } else {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line))
}

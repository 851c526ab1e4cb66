//! The local HTTP server, which no stalling client can tie up.

use std::{
    io,
    pin::{Pin, pin},
    task::{Context, Poll, ready},
    time::Duration,
};

use anyhow::Context as _;
use axum::{Router, extract::Request};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
    time::{Sleep, sleep, timeout},
};
use tower::ServiceExt;

/// How long a client may idle, take to send a request's head, or leave a reply unread.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long requests under way get to finish at shutdown. An event stream never does.
const GRACE: Duration = Duration::from_secs(3);

pub(crate) async fn listen(host: &str, port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((host.trim_matches(['[', ']']), port)).await.map_err(|error| {
        let fix = match error.kind() {
            io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied => "another --port",
            _ => "another --host",
        };
        anyhow::anyhow!("cannot listen on {host}:{port}: {error}. Choose {fix}")
    })
}

/// Serves each request with the router that `router` gives then, until `stop` ends.
pub(crate) async fn serve(
    listener: TcpListener,
    router: impl Fn() -> Router + Clone + Send + 'static,
    stop: impl Future<Output = ()>,
) {
    let mut http = http1::Builder::new();
    // A client may close its sending side and still wait for the reply, and a call that has begun
    // is recorded only if it runs to its end.
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).half_close(true);
    let (connections, mut stop) = (GracefulShutdown::new(), pin!(stop));
    loop {
        let stream = tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => stream,
                Err(error) => {
                    // Most likely out of file descriptors, which only time gives back.
                    tracing::warn!(%error, "a connection could not be accepted");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            },
            () = &mut stop => break,
        };
        let _only_slower = stream.set_nodelay(true);
        let router = router.clone();
        let service = service_fn(move |request: Request<Incoming>| router().oneshot(request));
        let client = TokioIo::new(Client { stream, blocked: None });
        tokio::spawn(connections.watch(http.serve_connection(client, service)));
    }
    drop(listener);
    let _cut_off = timeout(GRACE, connections.shutdown()).await;
}

/// Ends at Ctrl-C, at SIGTERM, or when the terminal is closed. It listens from this call on, so make
/// it before announcing a URL.
#[cfg(unix)]
pub(crate) fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot listen for signals")?;
    let mut terminate = signal(SignalKind::terminate()).context("cannot listen for signals")?;
    let hangup = (!ignores_hangup()).then(|| signal(SignalKind::hangup()));
    let hangup = hangup.transpose().context("cannot listen for signals")?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup?.recv().await } => {}
        }
    })
}

/// As under `nohup`, which a handler would undo. Safe Rust cannot ask, but a child inherits it.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    let survivor = std::process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).output();
    survivor.is_ok_and(|output| output.status.success())
}

#[cfg(windows)]
pub(crate) fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c().context("cannot listen for Ctrl-C")?;
    let mut close = tokio::signal::windows::ctrl_close().context("cannot listen for Ctrl-C")?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// A connection whose writes fail once they have been blocked for too long.
struct Client {
    stream: TcpStream,
    blocked: Option<Pin<Box<Sleep>>>,
}

impl Client {
    fn watch(
        &mut self,
        context: &mut Context<'_>,
        write: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if write.is_ready() {
            self.blocked = None;
            return write;
        }
        ready!(
            self.blocked.get_or_insert_with(|| Box::pin(sleep(PATIENCE))).as_mut().poll(context)
        );
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Client {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Client {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[io::IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.watch(context, write)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

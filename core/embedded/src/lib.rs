//! An embedded DynamoDB for local use and tests: dynoxide behind a loopback port.
//!
//! The ordinary SDK client talks to it, so local runs take the production code path. Several
//! processes may open one directory at once. Each serves itself, so none depends on another's life.

mod database;
mod folder;
mod wire;

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use axum::serve::ListenerExt;
use tokio::sync::oneshot;
use uuid::Uuid;

use crate::database::SharedDatabase;
pub use crate::folder::{DATA_FOLDER, prepare_folder};

/// A sweep reads the whole table, and readers skip expired items anyway.
const SWEEP_EVERY: Duration = Duration::from_secs(15 * 60);
/// Late enough that short commands never pay for one.
const FIRST_SWEEP: Duration = Duration::from_secs(60);
const LOOK_FOR_FILE_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
pub enum EmbeddedError {
    #[error(
        "cannot open the store in {}: {reason}. Choose another directory with --data",
        directory.display()
    )]
    Open { directory: PathBuf, reason: String },
    #[error("the store cannot listen on 127.0.0.1:{port}: {reason}. Choose another --port")]
    Listen { port: u16, reason: io::Error },
    #[error(
        "the store's file was deleted, replaced or emptied, and with it what was published and \
         suspended"
    )]
    Lost,
    #[error("deleted items may still be in the store's file: {0}")]
    Scrub(io::Error),
    #[error("cannot start the store: {0}")]
    Start(#[from] io::Error),
}

/// A running store. It has a thread of its own, because SQLite blocks, and stops when dropped.
pub struct Embedded {
    url: String,
    database: Arc<SharedDatabase>,
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

impl Embedded {
    /// Keeps its data in `directory`, which is made if it is missing. Any user of the machine can
    /// reach a loopback port, so it answers only under a path that nobody can guess.
    pub fn open(directory: &Path) -> Result<Self, EmbeddedError> {
        let path = format!("/{}{}", Uuid::now_v7().simple(), Uuid::now_v7().simple());
        Self::serve(Some(directory), 0, &path)
    }

    pub fn in_memory() -> Result<Self, EmbeddedError> {
        Self::start(None, 0)
    }

    /// Listens on the given loopback port, or on a free one for 0.
    pub fn start(directory: Option<&Path>, port: u16) -> Result<Self, EmbeddedError> {
        Self::serve(directory, port, "")
    }

    fn serve(directory: Option<&Path>, port: u16, path: &str) -> Result<Self, EmbeddedError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|reason| EmbeddedError::Listen { port, reason })?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}{path}", listener.local_addr()?);
        let database = Arc::new(match directory {
            Some(directory) => SharedDatabase::open(directory).map_err(|error| {
                EmbeddedError::Open { directory: directory.into(), reason: error.to_string() }
            })?,
            None => SharedDatabase::in_memory()?,
        });

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?.tap_io(|socket| {
                let _ = socket.set_nodelay(true);
            })
        };
        let (stop, stopped) = oneshot::channel();
        let (router, swept) = (wire::router(path, database.clone()), database.clone());
        let thread = thread::Builder::new().name("embedded-store".into()).spawn(move || {
            runtime.spawn(sweep_expired_items(swept));
            runtime.spawn(axum::serve(listener, router).into_future());
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { url, database, running: Some((stop, thread)) })
    }

    /// The endpoint to give a DynamoDB client.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Ends when the file is no longer the one that other processes would open.
    pub async fn lost(&self) -> EmbeddedError {
        while !self.database.is_lost() {
            tokio::time::sleep(LOOK_FOR_FILE_EVERY).await;
        }
        // Whoever is deleting the folder may not be done.
        tokio::time::sleep(LOOK_FOR_FILE_EVERY).await;
        EmbeddedError::Lost
    }

    /// Rewrites the store's files without the bytes of what was deleted.
    pub fn scrub(&self) -> Result<(), EmbeddedError> {
        self.database.scrub().map_err(EmbeddedError::Scrub)
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn sweep_expired_items(database: Arc<SharedDatabase>) {
    tokio::time::sleep(FIRST_SWEEP).await;
    loop {
        let database = database.clone();
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || database.sweep()).await {
            tracing::warn!(%error, "expired items could not be removed from the store");
        }
        tokio::time::sleep(SWEEP_EVERY).await;
    }
}

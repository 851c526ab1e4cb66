//! One SQLite file, shared between processes.

use std::{
    fs::{File, Metadata},
    io,
    path::{Path, PathBuf},
};

use dynoxide::{Database, DynoxideError};

use crate::folder::{is_same_file, make_private, prepare_folder};

const DATABASE_FILE: &str = "store.sqlite";
const LOCK_FILE: &str = "store.lock";

pub(crate) struct SharedDatabase {
    database: Database,
    /// Writers queue on this. SQLite's own lock is polled, so a busy process would starve the
    /// others, and it does not span all the steps of making a table.
    lock: Option<File>,
    /// The file as it was opened.
    opened: Option<(PathBuf, Metadata)>,
}

impl SharedDatabase {
    pub(crate) fn in_memory() -> io::Result<Self> {
        Ok(Self {
            database: Database::memory().map_err(io::Error::other)?,
            lock: None,
            opened: None,
        })
    }

    pub(crate) fn open(directory: &Path) -> io::Result<Self> {
        prepare_folder(directory)?;
        let file = std::path::absolute(directory.join(DATABASE_FILE))?;
        let path = file.to_str().ok_or_else(|| io::Error::other("its path is not valid UTF-8"))?;
        let lock = File::options().create(true).append(true).open(directory.join(LOCK_FILE))?;
        let database = {
            let _turn = Turn::take(&lock)?;
            // SQLite would take it for a new store, in which nothing is suspended.
            if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
                return Err(io::Error::other(format!(
                    "{DATABASE_FILE} is empty, so what was published and suspended is lost; restore \
                     it, or delete it to start anew"
                )));
            }
            let database = Database::new(path).map_err(io::Error::other)?;
            for ending in ["", "-wal", "-shm"] {
                make_private(Path::new(&format!("{path}{ending}")))?;
            }
            database
        };
        // Sets `synchronous = NORMAL`: a commit survives a killed process without waiting for the
        // disk, and a power cut can lose the last commits but not damage the file.
        database.disable_bulk_loading().map_err(io::Error::other)?;
        let metadata = file.metadata()?;
        Ok(Self { database, lock: Some(lock), opened: Some((file, metadata)) })
    }

    /// Whether the file was deleted, replaced or emptied. SQLite would go on without a word.
    pub(crate) fn is_lost(&self) -> bool {
        self.opened.as_ref().is_some_and(|(path, opened)| match path.metadata() {
            Ok(now) => now.len() == 0 || !is_same_file(&now, opened),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        })
    }

    pub(crate) fn reader(&self) -> &Database {
        &self.database
    }

    pub(crate) fn write<T>(
        &self,
        write: impl FnOnce(&Database) -> dynoxide::Result<T>,
    ) -> dynoxide::Result<T> {
        let turn = self.lock.as_ref().map(Turn::take).transpose();
        let _turn = turn.map_err(|error| DynoxideError::InternalServerError(error.to_string()))?;
        write(&self.database)
    }

    /// SQLite only marks a deleted row's space as free, and its log keeps earlier pages.
    pub(crate) fn scrub(&self) -> io::Result<()> {
        let (Some(lock), Some((path, _))) = (&self.lock, &self.opened) else { return Ok(()) };
        let _turn = Turn::take(lock)?;
        self.database.vacuum().map_err(io::Error::other)?;
        let is_busy = rusqlite::Connection::open(path).and_then(|connection| {
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
        });
        if is_busy.map_err(io::Error::other)? {
            return Err(io::Error::other("another process keeps reading it"));
        }
        Ok(())
    }

    /// Takes no turn: it deletes in short transactions, and would hold up every writer otherwise.
    pub(crate) fn sweep(&self) -> dynoxide::Result<usize> {
        self.database.sweep_ttl()
    }
}

/// The right to write. The system takes it back if the process dies.
struct Turn<'a>(&'a File);

impl<'a> Turn<'a> {
    fn take(lock: &'a File) -> io::Result<Self> {
        lock.lock()?;
        Ok(Self(lock))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

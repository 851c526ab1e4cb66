//! One SQLite file, shared between processes.

use std::{
    fs::{DirBuilder, File},
    io,
    path::Path,
};

use dynoxide::{Database, DynoxideError};

const DATABASE_FILE: &str = "store.sqlite";
const LOCK_FILE: &str = "store.lock";

pub(crate) struct SharedDatabase {
    database: Database,
    /// Writers queue on this. SQLite's own lock is polled, so a busy process would starve the
    /// others, and it does not span all the steps of making a table.
    lock: Option<File>,
}

impl SharedDatabase {
    pub(crate) fn in_memory() -> io::Result<Self> {
        Ok(Self { database: Database::memory().map_err(io::Error::other)?, lock: None })
    }

    pub(crate) fn open(directory: &Path) -> io::Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(directory)?;

        let path = std::path::absolute(directory.join(DATABASE_FILE))?;
        let path = path.to_str().ok_or_else(|| io::Error::other("its path is not valid UTF-8"))?;
        let lock = File::options().create(true).append(true).open(directory.join(LOCK_FILE))?;
        let database = {
            let _turn = Turn::take(&lock)?;
            Database::new(path).map_err(io::Error::other)?
        };
        // Sets `synchronous = NORMAL`: a commit survives a killed process without waiting for the
        // disk, and a power cut can lose the last commits but not damage the file.
        database.disable_bulk_loading().map_err(io::Error::other)?;
        Ok(Self { database, lock: Some(lock) })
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

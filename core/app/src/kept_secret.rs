//! The signing secret of a local Portico whose config names none.

use std::{io, io::Write, path::Path};

use crate::SetupError;
use portico_config::{Secret, read_text};

/// The secret kept in an existing `folder`, made on first use. Processes that race agree on one.
pub fn kept_secret(folder: &Path) -> Result<Secret, SetupError> {
    let path = folder.join("secret");
    let text = match read_text(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            make(folder, &path).and_then(|()| read_text(&path))
        }
        text => text,
    };
    let secret = text.and_then(|text| match text.trim() {
        "" => Err(io::Error::other("the file is empty; delete it to get a new one")),
        secret => Ok(Secret::new(secret.into())),
    });
    secret.map_err(|cause| SetupError::KeptSecret { path, cause })
}

fn make(folder: &Path, path: &Path) -> io::Result<()> {
    // A temporary file is readable only by its owner, and appears under its name complete.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(portico_access::new_secret()?.as_bytes())?;
    match file.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}

//! The data folder, which is its owner's alone and never git's.

use std::{
    fs::{self, DirBuilder, Metadata},
    io,
    path::Path,
};

/// The data folder unless the user names another.
pub const DATA_FOLDER: &str = ".portico";

/// Makes the folder if it is missing. One that the user made and named is left as it is.
pub fn prepare_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() && !folder.ends_with(DATA_FOLDER) {
        return Ok(());
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    make_private(folder)?;
    let ignore = folder.join(".gitignore");
    if ignore.exists() { Ok(()) } else { fs::write(ignore, "*\n") }
}

/// Takes away what others may do with a file or folder, if it is there.
#[cfg(unix)]
pub(crate) fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match path.metadata().map(|metadata| metadata.permissions().mode()) {
        Ok(mode) if mode & 0o077 != 0 => {
            fs::set_permissions(path, fs::Permissions::from_mode(mode & !0o077))
        }
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
pub(crate) fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
pub(crate) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// Windows lets nobody delete or replace an open database.
#[cfg(not(unix))]
pub(crate) fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    true
}

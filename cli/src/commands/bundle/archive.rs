use std::io::{Cursor, Write};

use zip::{CompressionMethod, DateTime, ZipWriter, write::SimpleFileOptions};

/// The same files give the same bytes, so `sam deploy` updates only what has changed.
pub(super) fn zip(files: &[(&str, Vec<u8>)]) -> anyhow::Result<Vec<u8>> {
    // Unoptimised, deflate would take minutes over the functions.
    let method = if cfg!(debug_assertions) {
        CompressionMethod::Stored
    } else {
        CompressionMethod::Deflated
    };
    let options = SimpleFileOptions::DEFAULT
        .compression_method(method)
        .last_modified_time(DateTime::DEFAULT)
        .unix_permissions(0o755);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, options)?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Tells one build of a function from the next.
pub(super) fn sum(zip: &[u8]) -> (usize, Option<u32>) {
    let archive = zip::ZipArchive::new(Cursor::new(zip));
    (zip.len(), archive.ok().and_then(|mut archive| Some(archive.by_index(0).ok()?.crc32())))
}

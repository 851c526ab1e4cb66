//! Reading and writing the text files that people keep.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use encoding_rs::{DecoderResult, UTF_8};

/// Reads a file with [`decode_text`].
pub fn read_text(path: &Path) -> io::Result<String> {
    decode_text(&fs::read(path)?)
}

/// A byte order mark decides the encoding, else it is UTF-8. Every line then ends with `\n`.
pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.ok_or(io::ErrorKind::OutOfMemory)?);
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");

    // No text holds a NUL, though UTF-8 allows one.
    let stopped_at = (outcome != DecoderResult::InputEmpty).then_some(text.len());
    let Some(fault) = text.find('\0').or(stopped_at) else { return Ok(text) };
    let line = text[..fault].matches('\n').count() + 1;
    let problem = format!("line {line} is not UTF-8 text; save it as UTF-8");
    Err(io::Error::new(io::ErrorKind::InvalidData, problem))
}

/// Makes or replaces a file, whole or not at all. One that exists keeps its permissions, and a
/// symbolic link keeps leading to it.
pub fn write_text(path: &Path, text: &str) -> io::Result<()> {
    // Opening it refuses a read-only file, which a rename would not.
    let (path, permissions) = match File::options().append(true).open(path) {
        Ok(file) => (path.canonicalize()?, Some(file.metadata()?.permissions())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
        Err(error) => return Err(error),
    };
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "a = 1\nb = \"Zürich, 5 €\"\n";

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn a_byte_order_mark_and_line_ends_change_nothing() {
        let marked = format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"));
        for file in [
            marked.clone().into(),
            CLEAN.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(decode_text(&file).unwrap(), CLEAN, "{file:?}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_its_line() {
        let marked = utf16(&format!("\u{FEFF}{CLEAN}"), u16::to_le_bytes);
        for (file, line) in [
            (b"a = 1\r\nb = \"Z\xFCrich\"\r\n".to_vec(), 2),
            (["\u{FFFD}\n".as_bytes(), CLEAN.as_bytes(), b"# caf\xE9"].concat(), 4),
            (utf16(CLEAN, u16::to_le_bytes), 1),
            (marked[..marked.len() - 1].to_vec(), 2),
        ] {
            let expected = format!("line {line} is not UTF-8 text; save it as UTF-8");
            assert_eq!(decode_text(&file).unwrap_err().to_string(), expected);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_link_and_its_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("new/file"), folder.path().join("link"));
        write_text(&file, "one").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write_text(&link, "two").unwrap();
        assert_eq!(read_text(&file).unwrap(), "two");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}

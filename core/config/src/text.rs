//! Reading a text file however an editor or shell saved it.

use std::{io, path::Path};

/// Reads a file with [`decode_text`].
pub fn read_text(path: &Path) -> io::Result<String> {
    std::fs::read(path).map(|bytes| decode_text(&bytes))
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, and ends every line with `\n`.
///
/// Bytes that are neither are read as Windows-1252, which Notepad and PowerShell 5 call "ANSI".
pub fn decode_text(bytes: &[u8]) -> String {
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map_or_else(|_| windows_1252(bytes), str::to_owned),
    };
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}

fn windows_1252(bytes: &[u8]) -> String {
    // The only range in which it differs from Latin-1.
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    let special = |byte: u8| FROM_0X80.chars().nth(byte.checked_sub(0x80)?.into());
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let clean = "a = \"Zürich, 5 €\"\nb = 1\n";
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{FEFF}{windows}");
        let files: [Vec<u8>; 7] = [
            marked.clone().into(),
            clean.replace('\n', "\r").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            b"a = \"Z\xFCrich, 5 \x80\"\r\nb = 1\r\n".into(),
        ];
        for file in files {
            assert_eq!(decode_text(&file), clean, "{file:?}");
        }
    }
}

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

/// Reads lines of any encoding, holding no more than a limit of each.
pub(super) struct Lines<R> {
    reader: BufReader<R>,
    limit: usize,
    skipping: bool,
}

pub(super) struct Line {
    pub(super) bytes: Vec<u8>,
    /// Whether it passed the limit. It is reported at once, since it may never end.
    pub(super) is_cut: bool,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub(super) fn new(reader: R, limit: usize) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, reader), limit, skipping: false }
    }

    /// `None` once the stream has ended or failed.
    pub(super) async fn next(&mut self) -> Option<Line> {
        let mut bytes = Vec::new();
        loop {
            let available = self.reader.fill_buf().await.unwrap_or_default();
            if available.is_empty() {
                return (!bytes.is_empty()).then_some(Line { bytes, is_cut: false });
            }
            let end = available.iter().position(|byte| *byte == b'\n');
            let used = end.map_or(available.len(), |end| end + 1);
            if !self.skipping {
                bytes.extend_from_slice(&available[..used]);
            }
            self.reader.consume(used);
            let is_cut = bytes.len() > self.limit;
            let is_ready = !self.skipping && (is_cut || end.is_some());
            self.skipping = (self.skipping || is_cut) && end.is_none();
            if is_ready {
                return Some(Line { bytes, is_cut });
            }
        }
    }
}

//! What stands around a value, which decides whether it is a secret or only looks like one.

/// How much of what comes before a value is read. Reading all could take quadratic time.
const LABEL_REACH: usize = 48;
const LINK_REACH: usize = 512;
/// Each item of an array is judged by its field's name, so that must be short to read.
const LONGEST_NAME: usize = 48;

/// How sure a finder must be. A value that is wrongly masked in a record costs little; in a result
/// it breaks a link, an id or a program.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Strictness {
    /// Whatever might be one.
    Suspected,
    /// What is one by its form or by its name.
    #[default]
    Unmistakable,
    /// Of those, only what no browser is ever given on purpose.
    ServerOnly,
}

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) strictness: Strictness,
    /// The names of the JSON field that holds the text, and of the one that holds that.
    pub(crate) field: &'a str,
    pub(crate) parent: &'a str,
}

impl<'a> Setting<'a> {
    /// The setting of what the field `name` holds.
    #[inline]
    pub(crate) fn inside(self, name: &'a str) -> Self {
        let field = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
        Self { field, parent: self.field, ..self }
    }

    /// The words that lead up to `start`, in lower case and nearest first.
    pub(super) fn words_before(self, text: &[u8], start: usize) -> Vec<String> {
        let lead = &text[start.saturating_sub(LABEL_REACH)..start];
        let names = [self.parent, self.field].map(str::as_bytes);
        let names = names.into_iter().filter(|_| start < LABEL_REACH);
        let mut all: Vec<_> = names.chain([lead]).flat_map(words).collect();
        all.reverse();
        all
    }
}

/// Splits at case changes too: `sheetID` is "sheet" and "id".
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = String> {
    let runs = text.split(|byte| !byte.is_ascii_alphabetic());
    let words =
        runs.flat_map(|run| run.chunk_by(|a, b| a.is_ascii_uppercase() || b.is_ascii_lowercase()));
    words.map(|word| word.iter().map(|byte| char::from(byte.to_ascii_lowercase())).collect())
}

/// Whether `word` is in a list with blanks between its entries.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Whether the value at `start` is part of a link, or of a blob too long to see the start of.
pub(super) fn is_in_link(text: &[u8], start: usize) -> bool {
    let lead = &text[start.saturating_sub(LINK_REACH)..start];
    let mut runs = lead.rsplit(|byte| *byte <= b' ' || b"\"'<>`".contains(byte));
    let run = runs.next().unwrap_or_default();
    run.len() == LINK_REACH
        || run.starts_with(b"/")
        || run.starts_with(b"data:")
        || run.windows(3).any(|it| it == b"://" || it == b":\\/")
}

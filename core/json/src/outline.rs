//! Where each key and value of a JSON text is, so that it can be read without being built.

use super::{JsonError, MAX_VALUES};

/// One key or value. Tokens are in the order of the text, so those of an array or an object follow it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    start: u32,
    /// For an array or an object, the index of the token after its last. For anything else, the
    /// offset after its last byte.
    end: u32,
}

/// Set in the `start` of a string that has an escape.
const ESCAPED: u32 = 1 << 31;

impl Token {
    pub(crate) fn start(self) -> usize {
        (self.start & !ESCAPED) as usize
    }

    pub(crate) fn end(self) -> usize {
        self.end as usize
    }

    pub(crate) fn has_escape(self) -> bool {
        self.start & ESCAPED != 0
    }
}

/// Refuses what is past a limit. The tokens mean something only if the text is valid.
pub(crate) fn tokens(text: &[u8], max_depth: usize) -> Result<Vec<Token>, JsonError> {
    if text.len() >= ESCAPED as usize {
        return Err(JsonError::TooLong);
    }
    // Room for the densest text. What is never written takes no memory, and growing would.
    let mut tokens: Vec<Token> = Vec::with_capacity(MAX_VALUES.min(text.len() / 2 + 1));
    let (mut open, mut at) = (Vec::<usize>::with_capacity(16), 0);
    while let Some(&byte) = text.get(at) {
        let mut start = at as u32;
        at += 1;
        match byte {
            b',' | b':' | ..=b' ' => continue,
            b']' | b'}' => {
                refuse_trailing_comma(&text[..at - 1])?;
                if let Some(opening) = open.pop() {
                    tokens[opening].end = tokens.len() as u32;
                }
                continue;
            }
            b'[' | b'{' if open.len() == max_depth => {
                return Err(JsonError::TooDeep { limit: max_depth });
            }
            b'[' | b'{' => open.push(tokens.len()),
            b'"' => {
                let has_escape;
                (at, has_escape) = end_of_string(text, at);
                start |= if has_escape { ESCAPED } else { 0 };
            }
            _ => {
                let is_inside = |byte: &&u8| !matches!(byte, b',' | b']' | b'}' | ..=b' ');
                at += text[at..].iter().take_while(is_inside).count();
            }
        }
        if tokens.len() == MAX_VALUES {
            return Err(JsonError::TooManyValues);
        }
        tokens.push(Token { start, end: at as u32 });
    }
    Ok(tokens)
}

/// The commonest slip in a file that someone typed, and one that the syntax check does not name.
fn refuse_trailing_comma(before_bracket: &[u8]) -> Result<(), JsonError> {
    let Some(before) = before_bracket.trim_ascii_end().strip_suffix(b",") else { return Ok(()) };
    let line = 1 + memchr::memchr_iter(b'\n', before).count();
    Err(JsonError::syntax(format_args!("trailing comma on line {line}")))
}

/// The offset after the closing quote, and whether there was an escape on the way.
fn end_of_string(text: &[u8], mut at: usize) -> (usize, bool) {
    let mut has_escape = false;
    while let Some(step) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[at + step] == b'"' {
            return (at + step + 1, has_escape);
        }
        (at, has_escape) = (at + step + 2, true);
    }
    (text.len(), has_escape)
}

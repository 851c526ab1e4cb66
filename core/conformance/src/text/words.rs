use std::ops::Range;

/// A name or a description, split into words at spaces, punctuation, digits and camel humps.
#[derive(Debug, Default)]
pub(crate) struct Text<'a> {
    pub(crate) raw: &'a str,
    pub(crate) words: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct Word {
    /// In lower case, without apostrophes, and with umlauts spelt out: `Straße` is `strasse`.
    pub(crate) text: String,
    pub(crate) span: Range<usize>,
    pub(crate) sentence: usize,
}

const NEGATIONS: &str = "not no never dont doesnt cannot cant wont shouldnt mustnt isnt without avoid \
    neither nor except nicht nie niemals kein* ohne";
/// How macOS writes the dots of an umlaut: as a character of their own.
const DIAERESIS: char = '\u{308}';
const ABBREVIATIONS: &str = "nr e g i z b ca vs bzw";

impl<'a> Text<'a> {
    pub(crate) fn new(raw: &'a str) -> Self {
        let mut words: Vec<Word> = Vec::new();
        let mut previous = None;
        let mut chars = raw.char_indices().filter(|(_, c)| !is_invisible(*c)).peekable();
        while let Some((at, c)) = chars.next() {
            let next = chars.peek().map(|(_, next)| *next);
            if matches!(c, '\'' | '’')
                && previous.is_some()
                && next.is_some_and(char::is_alphabetic)
            {
                // `don't` is `dont`, but `user's` is `user`.
                let rest = raw[at + c.len_utf8()..].strip_prefix(['s', 'S']);
                if rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) {
                    chars.next();
                }
                continue;
            }
            let is_number_sign = c == '#' && next.is_some_and(|next| next.is_ascii_digit());
            if !c.is_alphanumeric() && !is_number_sign && c != DIAERESIS {
                previous = None;
                continue;
            }
            if previous.is_none_or(|previous| starts_word(previous, c, &raw[at + c.len_utf8()..])) {
                let sentence = words.last().map_or(0, |last| {
                    last.sentence + usize::from(ends_sentence(last, &raw[last.span.end..at], c))
                });
                words.push(Word { text: String::new(), span: at..at, sentence });
            }
            if let Some(word) = words.last_mut() {
                push_folded(&mut word.text, c);
                word.span.end = at + c.len_utf8();
            }
            previous = Some(c);
        }
        Self { raw, words }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// Empty past the end.
    pub(crate) fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.text)
    }

    /// Whether any word is [`listed`].
    pub(crate) fn has(&self, list: &str) -> bool {
        entries(list).any(|entry| self.iter().any(|word| fits(entry, word)))
    }

    /// Whether one of these words is [`listed`].
    pub(crate) fn has_in(&self, words: Range<usize>, list: &str) -> bool {
        let mut within = self.words.iter().skip(words.start).take(words.len());
        within.any(|word| listed(list, &word.text))
    }

    /// Whether the last word is [`listed`].
    pub(crate) fn ends_in(&self, list: &str) -> bool {
        self.words.last().is_some_and(|word| listed(list, &word.text))
    }

    /// These words as they were written.
    pub(crate) fn quote(&self, words: &Range<usize>) -> &'a str {
        &self.raw[self.words[words.start].span.start..self.words[words.end - 1].span.end]
    }

    /// What stands between the word at `index` and the next.
    pub(crate) fn gap(&self, index: usize) -> &'a str {
        let end = self.words.get(index + 1).map_or(self.raw.len(), |next| next.span.start);
        self.words.get(index).map_or("", |word| &self.raw[word.span.end..end])
    }

    pub(crate) fn is_followed_by(&self, index: usize, marks: &[char]) -> bool {
        self.gap(index).contains(marks)
    }

    pub(crate) fn is_capitalised(&self, index: usize) -> bool {
        let word = self.words.get(index);
        word.is_some_and(|word| self.raw[word.span.clone()].starts_with(char::is_uppercase))
    }

    /// The words of the sentence that the word at `index` is in.
    pub(crate) fn sentence(&self, index: usize) -> Range<usize> {
        let sentence = self.words[index].sentence;
        let start = self.words.partition_point(|word| word.sentence < sentence);
        start..self.words.partition_point(|word| word.sentence <= sentence)
    }

    /// Whether a "not" or "never" shortly before the word at `index` turns it around.
    pub(crate) fn is_negated(&self, index: usize) -> bool {
        let start = self.sentence(index).start.max(index.saturating_sub(8));
        for at in (start..index).rev() {
            let gap = self.gap(at);
            // "Do not hesitate, always use this" starts afresh; "no names, keys or cards" does not.
            let starts_clause =
                listed("always use call just but immer nutze sondern", self.word(at + 1));
            if gap.contains([':', '–', '—']) || (gap.contains(',') && starts_clause) {
                return false;
            }
            if listed(NEGATIONS, self.word(at)) {
                return true;
            }
        }
        false
    }
}

/// Whether `word` is in a space-separated list. `stem*`, `*ending` and `*part*` cover the inflections and
/// compounds of German.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    entries(list).any(|entry| fits(entry, word))
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}

pub(super) fn fits(entry: &str, word: &str) -> bool {
    match entry.as_bytes() {
        [b'*', .., b'*'] => word.contains(&entry[1..entry.len() - 1]),
        [.., b'*'] => word.starts_with(&entry[..entry.len() - 1]),
        [b'*', ..] => word.ends_with(&entry[1..]),
        _ => entry == word,
    }
}

fn starts_word(previous: char, c: char, rest: &str) -> bool {
    if previous.is_numeric() != c.is_numeric() {
        return true;
    }
    if !c.is_uppercase() {
        return false;
    }
    // `GPSPosition` is two words, `URLs` is one.
    let tail = rest.split(|c: char| !c.is_lowercase()).next().unwrap_or_default();
    previous.is_lowercase() || !matches!(tail, "" | "s")
}

fn ends_sentence(last: &Word, gap: &str, next: char) -> bool {
    // The dot of `~/.ssh` or `example.com` has no space after it.
    let Some((marks, _)) = gap.rsplit_once(char::is_whitespace) else { return false };
    if gap == " " {
        return false;
    }
    let is_abbreviation = listed(ABBREVIATIONS, &last.text) || (last.text == "no" && next == '1');
    let is_new_line = gap.contains('\n') && (!next.is_lowercase() || gap.contains(['-', '*']));
    marks.contains(['!', '?', ';']) || (marks.contains('.') && !is_abbreviation) || is_new_line
}

fn push_folded(word: &mut String, c: char) {
    match c {
        '#' => word.push_str("nr"),
        _ if c.is_ascii() => word.push(c.to_ascii_lowercase()),
        'ä' | 'Ä' => word.push_str("ae"),
        'ö' | 'Ö' => word.push_str("oe"),
        'ü' | 'Ü' => word.push_str("ue"),
        DIAERESIS => word.push('e'),
        'ß' | 'ẞ' => word.push_str("ss"),
        // Full-width letters read like plain ones.
        '\u{FF10}'..='\u{FF5A}' => {
            word.push(char::from((c as u32 - 0xFEE0) as u8).to_ascii_lowercase())
        }
        _ => word.extend(c.to_lowercase()),
    }
}

/// Characters that a model reads and a reviewer does not see.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\0'..='\u{8}' | '\u{E}'..='\u{1F}' | '\u{7F}'..='\u{9F}' | '\u{AD}' | '\u{34F}' | '\u{61C}'
        | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}'
        | '\u{E0000}'..='\u{E01EF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(raw: &str) -> String {
        Text::new(raw).iter().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_case_style_gives_the_same_words() {
        for name in ["userGPSPosition2", "user_gps_position_2", "User-GPS-Position2"] {
            assert_eq!(words(name), "user gps position 2");
        }
        assert_eq!(words("Don't list URLs: Straße, #1, ｂest"), "dont list urls strasse nr 1 best");
        assert_eq!(words("The user's key"), "the user key");
        assert_eq!(words("al\u{200b}ways"), "always");
        assert_eq!(words("La\u{308}ngengrad"), words("Längengrad"));
    }

    #[test]
    fn a_negation_ends_with_its_sentence() {
        let text = Text::new("Never send names, e.g. cards. Cards are fine");
        assert!(text.is_negated(5));
        assert!(!text.is_negated(6));
    }
}

//! Puts an author's text into a message, safely.

use super::secrets::mask_text;

const MAX_QUOTED_CHARS: usize = 120;

/// Characters that take no room, or that reorder their neighbours.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e01ef}'
    )
}

/// Spells out control and invisible characters, so that text cannot steer a terminal or a log.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' | '\u{fe0f}' => shown.push(c),
            '\u{2028}' | '\u{2029}' => shown.extend(c.escape_unicode()),
            _ if c.is_control() || is_invisible(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// Masks before it cuts: half a secret would no longer be recognised.
pub(super) fn printable(text: &str, max_chars: usize) -> String {
    let text = mask_text(text);
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => visible(&text[..end]) + "…",
        None => visible(&text),
    }
}

pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", printable(text, MAX_QUOTED_CHARS))
}

/// "`a`, `b` or `c`"
pub(super) fn one_of(words: &[&str]) -> String {
    match words {
        [others @ .., last] if !others.is_empty() => {
            format!("`{}` or `{last}`", others.join("`, `"))
        }
        _ => format!("`{}`", words.concat()),
    }
}

/// The text inside the curly quotes that word processors type, which YAML reads as letters.
pub(super) fn inside_curly_quotes(text: &str) -> Option<&str> {
    text.strip_prefix(['“', '‘', '„', '”', '«'])?.strip_suffix(['”', '’', '“', '»'])
}

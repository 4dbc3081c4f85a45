//! Puts an author's text into a message, safely.

use super::secrets::mask_text;
use crate::text::visible;

const MAX_QUOTED_CHARS: usize = 120;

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

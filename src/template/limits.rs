//! How large a template's keys may be. The linter refuses more, and reading cuts it off.

use super::list;
use crate::seed::Value;

/// Of a name, a category, a header's name and the like.
pub(crate) const MAX_NAME_CHARS: usize = 200;
/// Of a summary, a description or a message.
pub(crate) const MAX_TEXT_CHARS: usize = 2000;
pub(crate) const MAX_URL_BYTES: usize = 2048;
pub(crate) const MAX_PARAMS: usize = 64;
/// Of all params together, by [`text_bytes`].
pub(crate) const MAX_PARAMS_BYTES: usize = 32 << 10;
/// Of all of `service.headers` together, likewise.
pub(crate) const MAX_HEADERS_BYTES: usize = 4 << 10;
pub(crate) const MAX_YANKS: usize = 64;

/// The length of a value's keys and texts, with a few bytes for each item of a list.
pub(crate) fn text_bytes(value: &Value) -> usize {
    const PER_ITEM: usize = 8;
    match (value, list(value)) {
        (_, Some(items)) => items.iter().map(|(_, item)| PER_ITEM + text_bytes(item)).sum(),
        (Value::Map(map), _) => map.iter().map(|(key, item)| key.len() + text_bytes(item)).sum(),
        _ => value.as_text().map_or(PER_ITEM, str::len),
    }
}

pub(super) fn cut(text: &str, max_chars: usize) -> String {
    text.chars().take(max_chars).collect()
}

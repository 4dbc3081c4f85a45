//! A whole file with its secrets masked, for showing back to its author.

use super::{read_document, secrets::Secrets};

pub fn masked_file(path: &str, text: &str) -> String {
    let document = read_document(path, text.as_bytes()).unwrap_or_default();
    Secrets::of(&document).masked_file(text, Vec::new())
}

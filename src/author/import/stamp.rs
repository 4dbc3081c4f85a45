//! A comment by which a later import knows a file that it wrote, and that nobody has edited.

use sha2::{Digest, Sha256};

use crate::text::hex;

const START: &str = "---\n# seedrack import ";

/// `text` starts with its front matter.
pub(crate) fn stamped(text: &str) -> String {
    let rest = text.strip_prefix("---\n").unwrap_or(text);
    let digest = hex(&Sha256::digest(rest.trim_end())[..8]);
    format!("{START}{digest}: once you edit this file, imports leave it alone\n{rest}")
}

/// What Git and editors do to line ends is no edit.
pub(crate) fn is_unedited(file: &str) -> bool {
    let file = file.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let rest = file.strip_prefix(START).and_then(|rest| rest.split_once('\n'));
    rest.is_some_and(|(_, rest)| stamped(&format!("---\n{rest}")) == file)
}

//! A server's name comes from its space and path, so nobody can claim another's.

use sha2::{Digest, Sha256};

use crate::{seed::DocPath, text::hex};

const MAX_PLAIN_BYTES: usize = 100;

/// `space` is its key as text.
pub(crate) fn registry_name(space: &str, path: &DocPath) -> String {
    ["hm.", space, "/", &local_part(path)].concat()
}

/// A plain path has its slashes turned into dots. Any other ends in two dots and its hash, which
/// no plain one can.
fn local_part(path: &DocPath) -> String {
    let path = path.as_str().trim_start_matches('/');
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_/".contains(c);
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    if (2..=MAX_PLAIN_BYTES).contains(&path.len())
        && path.chars().all(is_allowed)
        && path.starts_with(is_edge)
        && path.ends_with(is_edge)
    {
        return path.replace('/', ".");
    }
    let readable: String =
        path.chars().filter(char::is_ascii_alphanumeric).take(MAX_PLAIN_BYTES).collect();
    let hash = hex(&Sha256::digest(path)[..16]);
    format!("{}..{hash}", if readable.is_empty() { "connector" } else { &readable })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::local_part;

    #[test]
    fn paths_that_look_alike_get_valid_names_of_their_own() {
        let long = format!("/{}", "x".repeat(900));
        let paths = ["", "/a", "/a/b", "/a.b", "/a b", "/ab", "/a-b", "/-ab", "/é", "/è", &long];
        let names: HashSet<_> =
            paths.iter().map(|path| local_part(&path.parse().unwrap())).collect();
        assert_eq!(names.len(), paths.len());
        assert!(names.contains("a.b"));
        let valid = regex::Regex::new("^[a-zA-Z0-9][a-zA-Z0-9._-]{0,140}[a-zA-Z0-9]$").unwrap();
        assert!(names.iter().all(|name| valid.is_match(name)), "{names:?}");
    }
}

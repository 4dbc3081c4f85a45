//! A server's name comes from its space and path, so nobody can claim another's.

use regex::{Regex, RegexBuilder};
use sha2::{Digest, Sha256};

use crate::{
    catalogue::{Catalogue, Entry},
    seed::{DocPath, Version},
    text::hex,
};

const MAX_PLAIN_BYTES: usize = 100;

pub(super) fn of(entry: &Entry) -> String {
    ["hm.", &entry.publisher.key, "/", &local_part(&entry.id.path)].concat()
}

/// The Registry allows 255 characters, which a merge of five heads passes.
pub(super) fn of_version(version: &Version) -> String {
    let text = Some(version.to_string()).filter(|text| text.len() <= 255);
    text.unwrap_or_else(|| version.short().chars().take(255).collect())
}

pub(super) fn find<'a>(catalogue: &'a Catalogue, name: &str) -> Option<&'a Entry> {
    let (space, local) = name.strip_prefix("hm.")?.split_once('/')?;
    let mut entries = catalogue.in_space(space.parse().ok()?);
    entries.find(|entry| local_part(&entry.id.path) == local).map(|entry| &**entry)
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

/// Looks in the title too, since a key makes a poor name to search.
pub(super) struct NameFilter(Option<Regex>);

impl NameFilter {
    pub(super) fn new(text: &str) -> Result<Self, regex::Error> {
        let pattern = || RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build();
        (!text.is_empty()).then(pattern).transpose().map(Self)
    }

    pub(super) fn finds(&self, entry: &Entry) -> bool {
        self.0.as_ref().is_none_or(|text| {
            text.is_match(&of(entry))
                || entry.template.as_ref().is_some_and(|template| text.is_match(&template.name))
        })
    }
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

//! Servers' and versions' names, and finding them.

use regex::{Regex, RegexBuilder};

use crate::{
    catalogue::{Catalogue, Entry},
    mcp::registry_name,
    seed::Version,
};

pub(super) fn of(entry: &Entry) -> String {
    registry_name(&entry.publisher.key, &entry.id.path)
}

/// The Registry allows 255 characters, which a merge of five heads passes.
pub(super) fn of_version(version: &Version) -> String {
    let text = Some(version.to_string()).filter(|text| text.len() <= 255);
    text.unwrap_or_else(|| version.short().chars().take(255).collect())
}

pub(super) fn find<'a>(catalogue: &'a Catalogue, name: &str) -> Option<&'a Entry> {
    let (space, _) = name.strip_prefix("hm.")?.split_once('/')?;
    let mut entries = catalogue.in_space(space.parse().ok()?);
    entries.find(|entry| of(entry) == name).map(|entry| &**entry)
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

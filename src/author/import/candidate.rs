//! One server from any source, and the secrets in its description.

use itertools::Itertools;

use super::names;
use crate::{
    lint::{SecretKind, mask_text},
    mcp::{Input, Remote, ServerJson},
    template::Auth,
    text::visible,
};

#[derive(Default)]
pub(crate) struct Candidate {
    pub(super) server: ServerJson,
    /// Whether it is a copy of a registry's entry, and not the importer's own.
    pub is_mirror: bool,
    /// Whether its registry calls this version the latest.
    pub(super) is_latest: bool,
    /// Why it can be no template, whatever it holds.
    pub(super) refusal: Option<String>,
    pub(super) deprecated: Option<String>,
    pub(super) icon: Option<String>,
    /// If the source tells.
    pub(super) auth: Option<Auth>,
    /// Set if it needs one: to the id, or to nothing if that is not known.
    pub(super) client_id: Option<String>,
}

impl Candidate {
    pub(super) fn named(name: &str) -> Self {
        Self {
            server: ServerJson { name: name.to_owned(), ..ServerJson::default() },
            ..Self::default()
        }
    }

    pub(super) fn refused(name: &str, why: impl ToString) -> Self {
        Self { refusal: Some(why.to_string()), ..Self::named(name) }
    }

    /// Its name in its source, safe to print.
    pub(crate) fn label(&self) -> String {
        self.printable(&self.server.name)
    }

    /// Whether it has a registry's kind of name.
    pub(crate) fn is_entry(&self) -> bool {
        self.server.name.contains('/') && self.server.version.is_some()
    }

    /// The same on every import, and no other server's.
    pub(crate) fn file_name(&self) -> String {
        names::file_stem(&self.label()) + ".md"
    }

    pub(super) fn printable(&self, text: &str) -> String {
        visible(&self.without_secrets(text))
    }

    /// Hides each secret's `value` and `default`, wherever else the source repeats them.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        mask_text(&self.without_own_secrets(text))
    }

    pub(super) fn without_own_secrets(&self, text: &str) -> String {
        let inputs = self.server.remotes.iter().flat_map(|remote| {
            let headers = remote.headers.iter().filter(|header| header.is_credential(remote));
            let in_headers = headers.flat_map(|header| header.variables.values().chain([header]));
            in_headers.chain(remote.variables.values().filter(|variable| variable.is_secret))
        });
        let values = inputs.flat_map(|input| [&input.value, &input.default]).flatten();
        let secrets = values
            .filter_map(|value| value.rsplit(' ').next())
            .filter(|word| word.len() >= 6 && !word.contains('{'));
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}

/// One for each name, by name: the registry's latest, else the highest version, else the last.
pub(crate) fn newest_of_each(all: Vec<Candidate>) -> Vec<Candidate> {
    let rank = |candidate: &Candidate| {
        let version = candidate.server.version.as_deref().unwrap_or_default();
        let (release, label) = version.split_once('-').unzip();
        let numbers = release.unwrap_or(version).split(|c: char| !c.is_ascii_digit());
        (
            candidate.is_latest,
            Vec::from_iter(numbers.filter_map(|it| it.parse::<u64>().ok())),
            label.is_none(),
        )
    };
    let newest = all
        .into_iter()
        .into_grouping_map_by(|it| it.server.name.clone())
        .max_by_key(|_, it| rank(it));
    newest.into_values().sorted_by(|a, b| a.server.name.cmp(&b.server.name)).collect()
}

impl Input {
    pub(super) fn is_marked_secret(&self, remote: &Remote) -> bool {
        let is_in_value = |name: &str| {
            self.value.as_ref().is_some_and(|value| value.contains(&format!("{{{name}}}")))
        };
        self.is_secret
            || self.variables.values().any(|variable| variable.is_secret)
            || remote
                .variables
                .iter()
                .any(|(name, variable)| variable.is_secret && is_in_value(name))
    }

    /// Many files leave `isSecret` off a header that plainly is one.
    pub(super) fn is_credential(&self, remote: &Remote) -> bool {
        self.is_marked_secret(remote) || SecretKind::named(&self.name).is_some()
    }
}

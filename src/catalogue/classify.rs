//! The one function that says what an update means for an installed space.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::facts::{Fact, Facts};
use crate::{
    seed::{Cid, Principal},
    template::{Mode, words},
};

/// A change that names many things names this many.
const MAX_NAMED: usize = 8;

words! {
    /// How much attention an update needs, in rising order.
    Risk {
        Routine = "routine",
        Review = "review",
        Reauthorize = "reauthorize",
    }
}

words! {
    /// What becomes of a space's credential.
    Credential {
        Keep = "keep",
        Drop = "drop",
    }
}

words! {
    /// In falling order of risk.
    ChangeKind {
        Origin = "origin",
        Executor = "executor",
        Auth = "auth",
        Url = "url",
        ModeWidened = "mode-widened",
        ParamAdded = "param-added",
        Code = "code",
        Name = "name",
        GuideLinks = "guide-links",
        Signer = "signer",
        Lineage = "lineage",
        Deprecated = "deprecated",
        Guide = "guide",
        ModeNarrowed = "mode-narrowed",
        ParamRemoved = "param-removed",
        Details = "details",
    }
}

impl ChangeKind {
    pub fn risk(self) -> Risk {
        match self {
            _ if self <= Self::Auth => Risk::Reauthorize,
            _ if self <= Self::Deprecated => Risk::Review,
            _ => Risk::Routine,
        }
    }
}

/// One way in which two versions differ. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub kind: ChangeKind,
    pub risk: Risk,
    #[schema(value_type = Option<String>)]
    pub before: Option<Arc<str>>,
    #[schema(value_type = Option<String>)]
    pub after: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    /// The highest of its changes.
    pub risk: Risk,
    pub credential: Credential,
    /// The riskiest first.
    pub changes: Vec<Change>,
}

/// What lies between two versions, which their content cannot tell.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Keys that signed a release after the pin, and none up to it.
    pub new_signers: Vec<Principal>,
    /// The two geneses, if they differ.
    pub lineage: Option<(Cid, Cid)>,
}

pub fn classify(before: &Facts, after: &Facts, history: &History) -> Difference {
    use ChangeKind as Kind;
    let (old, new, mut changes) = (&*before.terms, &*after.terms, Changes::default());

    let _ = changes.compare(Kind::Origin, &old.origin, &new.origin)
        || changes.compare(Kind::Origin, &old.origin_presets, &new.origin_presets)
        || changes.compare(Kind::Url, &old.url, &new.url);
    changes.compare(Kind::Executor, &old.executor, &new.executor);
    changes.compare(Kind::Auth, &old.auth, &new.auth);
    changes.compare(Kind::Name, &old.name, &new.name);
    if old.mode != new.mode {
        let kind = if new.mode == Mode::All { Kind::ModeWidened } else { Kind::ModeNarrowed };
        changes.add(kind, Some(old.mode.as_str().into()), Some(new.mode.as_str().into()));
    }
    if before.code != after.code {
        changes.add(Kind::Code, None, None);
    }

    let mut details_differ = before.details != after.details;
    for param in &new.params {
        match old.params.binary_search_by_key(&param.name.digest, |own| own.name.digest) {
            Ok(at) => details_differ |= old.params[at].details != param.details,
            Err(_) => changes.add(Kind::ParamAdded, None, param.name.shown.clone()),
        }
    }
    for param in &old.params {
        if new.params.binary_search_by_key(&param.name.digest, |own| own.name.digest).is_err() {
            changes.add(Kind::ParamRemoved, param.name.shown.clone(), None);
        }
    }
    match after.deprecated() {
        Some(_) => drop(changes.compare(Kind::Deprecated, &old.deprecated, &new.deprecated)),
        None => details_differ |= before.deprecated().is_some(),
    }
    if details_differ {
        changes.add(Kind::Details, None, None);
    }

    if before.guide != after.guide {
        let is_new = |fact: &&Fact| {
            old.references.binary_search_by_key(&fact.digest, |own| own.digest).is_err()
        };
        match named(new.references.iter().filter(is_new).filter_map(|fact| fact.shown.as_deref())) {
            Some(gained) => changes.add(Kind::GuideLinks, None, Some(gained)),
            None => changes.add(Kind::Guide, None, None),
        }
    }
    if let Some(signers) = named(history.new_signers.iter()) {
        changes.add(Kind::Signer, None, Some(signers));
    }
    if let Some((from, to)) = history.lineage {
        changes.add(Kind::Lineage, Some(from.to_string().into()), Some(to.to_string().into()));
    }
    changes.finish()
}

fn named(mut items: impl Iterator<Item = impl ToString>) -> Option<Arc<str>> {
    let mut names: Vec<String> =
        items.by_ref().take(MAX_NAMED).map(|item| item.to_string()).collect();
    names.sort_unstable();
    let more = items.count();
    names.extend((more > 0).then(|| format!("and {more} more")));
    (!names.is_empty()).then(|| names.join(", ").into())
}

#[derive(Default)]
struct Changes(Vec<Change>);

impl Changes {
    fn add(&mut self, kind: ChangeKind, before: Option<Arc<str>>, after: Option<Arc<str>>) {
        self.0.push(Change { kind, risk: kind.risk(), before, after });
    }

    /// Says whether the two differ.
    fn compare(&mut self, kind: ChangeKind, before: &Fact, after: &Fact) -> bool {
        let differ = before.digest != after.digest;
        if differ {
            self.add(kind, before.shown.clone(), after.shown.clone());
        }
        differ
    }

    fn finish(self) -> Difference {
        let mut changes = self.0;
        changes.sort_by(|a, b| (a.kind, &a.before, &a.after).cmp(&(b.kind, &b.before, &b.after)));
        let risk = changes.first().map_or(Risk::Routine, |change| change.risk);
        let credential =
            if risk == Risk::Reauthorize { Credential::Drop } else { Credential::Keep };
        Difference { risk, credential, changes }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|side| side.as_deref().unwrap_or("nothing"));
        match self.kind {
            ChangeKind::Origin => {
                let hosts = before.strip_prefix("https://").zip(after.strip_prefix("https://"));
                let (before, after) = hosts.unwrap_or((before, after));
                write!(f, "Moves from {before} to {after}.")
            }
            ChangeKind::Executor => write!(f, "Changes its executor from {before} to {after}."),
            ChangeKind::Auth => write!(f, "Changes how you sign in, from {before} to {after}."),
            ChangeKind::Url => {
                write!(f, "Changes its address on the same host, from {before} to {after}.")
            }
            ChangeKind::ModeWidened => f.write_str("Can now write as well as read."),
            ChangeKind::ParamAdded => write!(f, "Asks for a new param, {after}."),
            ChangeKind::Code => f.write_str("Changes the code that it runs."),
            ChangeKind::Name => write!(f, "Is renamed from {before} to {after}."),
            ChangeKind::GuideLinks => write!(f, "The guide gains {after}."),
            ChangeKind::Signer => write!(f, "Is signed by a new key, {after}."),
            ChangeKind::Lineage => {
                f.write_str("Is another document at the same address, with its own history.")
            }
            ChangeKind::Deprecated => write!(f, "Is deprecated: {after}"),
            ChangeKind::Guide => f.write_str("Changes the guide."),
            ChangeKind::ModeNarrowed => f.write_str("Can now only read."),
            ChangeKind::ParamRemoved => write!(f, "No longer asks for {before}."),
            ChangeKind::Details => f.write_str("Changes descriptions or other details."),
        }
    }
}

/// Plain words that lead with the risk.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (grave, others) = self
            .changes
            .split_at(self.changes.partition_point(|change| change.risk == Risk::Reauthorize));
        let mut sentences: Vec<String> = grave.iter().map(Change::to_string).collect();
        sentences.extend((!grave.is_empty()).then(|| "You will have to sign in again.".to_owned()));
        sentences.extend(others.iter().map(Change::to_string));
        f.write_str(&if sentences.is_empty() {
            "Changes nothing.".to_owned()
        } else {
            sentences.join(" ")
        })
    }
}

//! The one function that says what an update means for an installed space.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::digests::{Digests, Field, ParamDigests};
use crate::{
    seed::{Cid, Principal},
    template::{Auth, Mode, words},
    text::look_alike,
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
    /// Which of two versions ask for a credential.
    SignIn {
        Always = "always",
        Added = "added",
        Removed = "removed",
        Never = "never",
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
    /// The param whose default or choices changed, if the URL itself did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub param: Option<Arc<str>>,
    /// Set if the two origins could be taken for each other.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub look_alike: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    /// The highest of its changes.
    pub risk: Risk,
    pub credential: Credential,
    pub sign_in: SignIn,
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

pub fn classify(before: &Digests, after: &Digests, history: &History) -> Difference {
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
            Ok(at) => {
                details_differ |= old.params[at].details != param.details;
                changes.compare_presets(&old.params[at], param);
            }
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

    let is_new = |field: &&Field| {
        old.references.binary_search_by_key(&field.digest, |own| own.digest).is_err()
    };
    match named(new.references.iter().filter(is_new).filter_map(|field| field.shown.as_deref())) {
        Some(gained) => changes.add(Kind::GuideLinks, None, Some(gained)),
        None if before.guide != after.guide => changes.add(Kind::Guide, None, None),
        None => {}
    }
    if let Some(signers) = named(history.new_signers.iter()) {
        changes.add(Kind::Signer, None, Some(signers));
    }
    if let Some((from, to)) = history.lineage {
        changes.add(Kind::Lineage, Some(from.to_string().into()), Some(to.to_string().into()));
    }
    let signs_in = |auth: &Field| auth.shown.as_deref() != Some(Auth::None.as_str());
    changes.finish(match (signs_in(&old.auth), signs_in(&new.auth)) {
        (true, true) => SignIn::Always,
        (false, true) => SignIn::Added,
        (true, false) => SignIn::Removed,
        (false, false) => SignIn::Never,
    })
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
        let sides = before.as_deref().zip(after.as_deref()).filter(|_| kind == ChangeKind::Origin);
        let look_alike = sides.is_some_and(|(before, after)| look_alike(before, after));
        self.0.push(Change { kind, risk: kind.risk(), before, after, param: None, look_alike });
    }

    fn compare_presets(&mut self, old: &ParamDigests, new: &ParamDigests) {
        let [before, after] = [old, new].map(|param| param.presets.as_deref());
        if before.map(|field| field.digest) != after.map(|field| field.digest) {
            let [before, after] = [before, after].map(|field| field?.shown.clone());
            let (kind, param) = (ChangeKind::Url, new.name.shown.clone());
            self.0.push(Change {
                kind,
                risk: kind.risk(),
                before,
                after,
                param,
                look_alike: false,
            });
        }
    }

    /// Says whether the two differ.
    fn compare(&mut self, kind: ChangeKind, before: &Field, after: &Field) -> bool {
        let differ = before.digest != after.digest;
        if differ {
            self.add(kind, before.shown.clone(), after.shown.clone());
        }
        differ
    }

    fn finish(self, sign_in: SignIn) -> Difference {
        let mut changes = self.0;
        changes.sort_by(|a, b| (a.kind, &a.before, &a.after).cmp(&(b.kind, &b.before, &b.after)));
        let risk = changes.first().map_or(Risk::Routine, |change| change.risk);
        let credential =
            if risk == Risk::Reauthorize { Credential::Drop } else { Credential::Keep };
        Difference { risk, credential, sign_in, changes }
    }
}

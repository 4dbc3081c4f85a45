//! The one function that says what an update means for an installed space.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::digests::{Digests, Field, ParamDigests};
use crate::{
    seed::{Cid, Principal},
    template::{Auth, Mode},
    text::look_alike,
};

/// A change that names many things names this many.
const MAX_NAMED: usize = 8;

/// How much attention an update needs, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Risk {
    /// Safe to apply unseen.
    Routine,
    /// Someone should look first.
    Review,
    /// The credential must be given again.
    Reauthorize,
}

/// What becomes of a space's credential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Credential {
    /// It stays valid.
    Keep,
    /// Delete it before the new version is used.
    Drop,
}

/// Which of two versions ask for a credential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum SignIn {
    /// Both.
    Always,
    /// Only the later.
    Added,
    /// Only the earlier.
    Removed,
    /// Neither.
    Never,
}

/// What differs between two versions, in falling order of risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
#[deny(missing_docs)]
pub enum ChangeKind {
    /// Where the credential goes.
    Origin,
    /// What runs the template.
    Executor,
    /// The way to sign in, the role or its header.
    Auth,
    /// The path or query, or a param's default or choices outside the origin.
    Url,
    /// The agent may now write.
    ModeWidened,
    /// There is a new value to ask for.
    ParamAdded,
    /// A tool's code.
    Code,
    /// The name.
    Name,
    /// The guide or a description gains an address, unpinned content or a suspicious instruction.
    GuideLinks,
    /// A key signed that had not before.
    Signer,
    /// The document has another first Change.
    Lineage,
    /// It is newly deprecated, or the message differs.
    Deprecated,
    /// The guide's other wording.
    Guide,
    /// The agent may no longer write.
    ModeNarrowed,
    /// A value is no longer asked for.
    ParamRemoved,
    /// Anything else, such as tags.
    Details,
}

impl ChangeKind {
    /// The risk of every change of this kind.
    pub fn risk(self) -> Risk {
        match self {
            _ if self <= Self::Auth => Risk::Reauthorize,
            _ if self <= Self::Deprecated => Risk::Review,
            _ => Risk::Routine,
        }
    }
}

/// One way in which two versions differ. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Change {
    /// What differs.
    pub kind: ChangeKind,
    /// Its kind's.
    pub risk: Risk,
    /// The earlier value, where one can be named.
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub before: Option<Arc<str>>,
    /// The later value, where one can be named.
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub after: Option<Arc<str>>,
    /// The param whose default or choices changed, if the URL itself did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub param: Option<Arc<str>>,
    /// Set if the two origins could be taken for each other.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub look_alike: bool,
}

/// What an update means for an install.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Difference {
    /// The highest of its changes.
    pub risk: Risk,
    /// What becomes of the stored credential.
    pub credential: Credential,
    /// Which of the two versions ask for one.
    pub sign_in: SignIn,
    /// The riskiest first.
    pub changes: Vec<Change>,
    /// Set if `changes` has only one of each kind, with nothing quoted.
    #[serde(skip)]
    pub abridged: bool,
}

/// What lies between two versions, which their content cannot tell.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Keys that signed a release after the pin, and none up to it.
    pub new_signers: Vec<Principal>,
    /// The two geneses, if they differ.
    pub lineage: Option<(Cid, Cid)>,
}

/// Compares a pinned version with an offered one.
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
        changes.add(kind, Some(old.mode.into_str().into()), Some(new.mode.into_str().into()));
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
    let signs_in = |auth: &Field| auth.shown.as_deref() != Some(Auth::None.into_str());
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
        Difference { risk, credential, sign_in, changes, abridged: false }
    }
}

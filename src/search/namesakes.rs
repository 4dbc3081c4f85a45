//! Which of the templates that share a name or a URL comes first. Anyone can sign any name, and
//! owning a domain proves a right to that domain alone.

use serde::{Deserialize, Serialize};

use super::words::key;
use crate::{
    catalogue::{Catalogue, Entry},
    seed::{DocId, Principal, Timestamp},
};

/// What speaks for a template among its namesakes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Claim {
    /// When it took its name, by Seedrack's clock. Like the next two, it is 0 for the first crawl.
    pub name_since: Timestamp,
    pub domain_since: Timestamp,
    pub url_since: Timestamp,
    /// Whether its publisher's verified site has the service's domain.
    pub owns_domain: bool,
    /// Whether the operator trusts its space.
    pub is_trusted: bool,
}

/// A template's place among other publishers' that share its name or its URL. `T` names one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Standing<T> {
    /// There are none.
    #[default]
    Alone,
    Original(Shared, Ground),
    /// Nothing sets its name's claimants apart.
    Contested,
    Copy(Shared, T),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shared {
    Name,
    Url,
}

/// Why one template comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    OwnsDomain,
    Trusted,
    SeenFirst,
}

pub(super) struct Claimant<'a> {
    pub(super) id: &'a DocId,
    pub(super) domain: key::Short,
    pub(super) claim: Claim,
}

impl<T> Standing<T> {
    pub(super) fn map<U>(self, name: impl FnOnce(T) -> U) -> Standing<U> {
        match self {
            Self::Alone => Standing::Alone,
            Self::Original(shared, ground) => Standing::Original(shared, ground),
            Self::Contested => Standing::Contested,
            Self::Copy(shared, original) => Standing::Copy(shared, name(original)),
        }
    }
}

impl Claim {
    pub(super) fn of(entry: &Entry, catalogue: &Catalogue) -> Self {
        let Some([name, url]) = entry.offered().map(|it| it.verdict.digests.name_and_url()) else {
            return Self::default();
        };
        let since = |holds: &dyn Fn([&str; 2]) -> bool| {
            // A move keeps what the template held at its old address.
            let addresses = catalogue.moved_to(&entry.id).map(|old| &**old).chain([entry]);
            let time = addresses
                .filter_map(|entry| held_since(entry, holds))
                .min()
                .unwrap_or(entry.first_seen);
            catalogue.first_crawl().filter(|end| time > *end).map_or(Timestamp(0), |_| time)
        };
        Self {
            name_since: since(&|[old, _]| old == name || key::looks(old) == key::looks(name)),
            domain_since: since(&|[_, old]| old == url || key::domain(old) == key::domain(url)),
            url_since: since(&|[_, old]| old == url || key::url(old) == key::url(url)),
            owns_domain: entry
                .publisher
                .verified_domain()
                .is_some_and(|site| key::domain(site) == key::domain(url)),
            is_trusted: entry.publisher.is_trusted,
        }
    }

    /// Among templates with one domain, the lowest comes first.
    pub(super) fn precedence(&self, since: Timestamp) -> (bool, bool, Timestamp) {
        (!self.owns_domain, !self.is_trusted, since)
    }
}

/// When the latest unbroken run of sound releases for which `holds` began.
fn held_since(entry: &Entry, holds: &dyn Fn([&str; 2]) -> bool) -> Option<Timestamp> {
    let sound = entry
        .releases()
        .iter()
        .rev()
        .filter(|it| it.verdict.is_template && it.verdict.errors.is_empty());
    let run = sound.map(|it| (it, holds(it.verdict.digests.name_and_url())));
    let run = run.skip_while(|(_, holds)| !holds).take_while(|(_, holds)| *holds);
    run.map(|(release, _)| release.seen).min()
}

/// The standing of each of `all`, which are in order of address, with an original named by its place.
pub(super) fn judge(shared: Shared, all: &[Claimant]) -> Vec<Standing<usize>> {
    let since = |one: &Claimant| match shared {
        Shared::Name => one.claim.name_since.max(one.claim.domain_since),
        Shared::Url => one.claim.url_since,
    };
    // The first to take the name wins it for a domain, and the best claim to that domain leads.
    let to_name = |one: &Claimant| {
        (shared == Shared::Name).then_some((!one.claim.is_trusted, one.claim.name_since))
    };
    let to_domain = |one: &Claimant| one.claim.precedence(since(one));
    let first = all.iter().map(to_name).min();
    let mut best: std::collections::HashMap<_, _> = all
        .iter()
        .enumerate()
        .filter(|(_, one)| Some(to_name(one)) == first)
        .map(|(at, one)| (one.domain, at))
        .collect();
    for (at, one) in all.iter().enumerate() {
        if let Some(best) = best.get_mut(&one.domain) {
            *best = std::cmp::min_by_key(*best, at, |&at| (to_domain(&all[at]), at));
        }
    }
    let leads = |one: &Claimant| {
        best.get(&one.domain).is_some_and(|&at| to_domain(&all[at]) == to_domain(one))
    };
    let Some(leader) = all.iter().position(leads) else { return Vec::new() };
    let space: Principal = all[leader].id.space;
    let rivals = || all.iter().filter(|one| one.id.space != space);
    let (is_contested, earliest_rival) = (rivals().any(leads), rivals().map(since).min());

    let standing = |one: &Claimant| match (leads(one), earliest_rival) {
        (_, None) => Standing::Alone,
        (true, _) if is_contested && shared == Shared::Name => Standing::Contested,
        (true, _) if is_contested => Standing::Alone,
        (true, Some(rival)) => Standing::Original(
            shared,
            match one.claim {
                Claim { is_trusted: true, .. } => Ground::Trusted,
                Claim { owns_domain: true, .. } if rival <= since(one) => Ground::OwnsDomain,
                _ => Ground::SeenFirst,
            },
        ),
        (false, _) if one.id.space == space && !is_contested => Standing::Alone,
        (false, _) => Standing::Copy(shared, best.get(&one.domain).copied().unwrap_or(leader)),
    };
    all.iter().map(standing).collect()
}

//! A document's Refs, the Capabilities that their signers need, and the Changes that they name.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use futures_util::{StreamExt, stream};

use super::{BlobCache, Events, FetchError, Fetcher, Presence, RefusalKind};
use crate::{
    net::gateway::EventKind,
    seed::{Blob, Cid, DocId, Principal, Ref, Signed, Timestamp, Version, Writers},
};

/// How many Refs of each kind a document keeps. No kind can crowd out another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Quota {
    Releases,
    /// Deletions and moves.
    Departures,
    /// Kept, since a Capability may yet come.
    Unauthorized,
}

const MAX_CAPABILITIES: usize = 1_000;
/// A longer chain is worth one request for the list of its Changes.
const ROUNDS_BEFORE_LISTING: usize = 4;

impl<C: BlobCache> Fetcher<'_, C> {
    pub async fn document(&mut self, listed: Option<&Version>, presence: Presence) {
        let heads = listed.map_or(&[][..], Version::heads);
        let listing = self.gateway.refs(self.id).await;
        let listing = listing.map_err(|error| self.fail(FetchError::UnlistedRefs(error)));
        let mut refs = Vec::new();
        let named = match (listing.ok().flatten(), presence) {
            (Some(mut named), _) => {
                named.truncate(self.gateway.limits().events);
                refs = self.obtain(named.clone()).await;
                named
            }
            (None, Presence::Gone) => return,
            (None, Presence::Present { is_caught_up }) => {
                self.refs_from_feed(heads, is_caught_up, &mut refs).await
            }
        };
        let met_invalid = self.account_for(&named, &refs);
        refs.retain(|blob| matches!(blob, Blob::Ref(_)));
        let held = self.got.held.blobs.refs().filter(|r| r.id == *self.id).map(|r| r.signer());
        self.capabilities(held.chain(refs.iter().map(|r| r.signer())).collect()).await;
        let writers = Writers::of(self.id, &self.got.held.blobs);
        self.admit(refs, &writers);

        let named = |authorised: bool| -> HashSet<Cid> {
            let refs = self.got.held.blobs.refs().filter(|reference| {
                reference.id == *self.id
                    && writers.chain(reference.signer()).is_some() == authorised
            });
            refs.flat_map(|reference| reference.heads.iter().copied()).collect()
        };
        let (published, forged) = (named(true), named(false));
        self.got.awaits_authority = heads.iter().any(|head| !published.contains(head));
        let is_named = |head| published.contains(head) || forged.contains(head);
        if let Some(listed) = listed.filter(|_| !met_invalid && !heads.iter().all(is_named)) {
            self.fail(FetchError::Unnamed(listed.clone()));
        }
        self.changes(published.into_iter().collect()).await
    }

    /// Adds the new Refs to `refs`, and gives all that the feed named.
    async fn refs_from_feed(
        &mut self,
        heads: &[Cid],
        is_caught_up: bool,
        refs: &mut Vec<Blob>,
    ) -> Vec<Cid> {
        let mut unnamed: HashSet<Cid> = heads.iter().copied().collect();
        let mut cross_off = |heads: &[Cid]| {
            unnamed.retain(|head| !heads.contains(head));
            unnamed.is_empty()
        };
        for reference in self.got.held.blobs.refs() {
            cross_off(&reference.heads);
        }
        let (mut named, mut events) = (Vec::new(), Events::new(EventKind::Ref, is_caught_up));
        while let Some(cids) = self.next_page(&mut events).await {
            let reaches_the_known = cids.last().is_some_and(|cid| self.has_met(cid));
            for blob in self.obtain(cids.clone()).await {
                if let Blob::Ref(reference) = &blob {
                    cross_off(&reference.heads);
                }
                refs.push(blob);
            }
            named.extend(cids);
            if is_caught_up && reaches_the_known && cross_off(&[]) {
                break;
            }
        }
        named
    }

    /// Notes a Ref that the gateway named and did not serve, and says whether it named one that
    /// can never verify.
    fn account_for(&mut self, named: &[Cid], fetched: &[Blob]) -> bool {
        let oversized = self.got.refusals.iter().filter(|it| it.kind == RefusalKind::Oversized);
        let served: HashSet<Cid> =
            fetched.iter().map(|blob| blob.cid()).chain(oversized.map(|it| it.cid)).collect();
        let unserved = named.iter().find(|cid| !self.has_met(cid) && !served.contains(cid));
        if let Some(cid) = unserved.copied().filter(|_| self.got.error.is_some()) {
            self.fail(FetchError::UnservedRef(cid));
        }
        named.iter().any(|cid| self.got.held.invalid.contains_key(cid))
    }

    /// Keeps the newest Refs that the limits have room for.
    fn admit(&mut self, mut refs: Vec<Blob>, writers: &Writers) {
        let (id, limits) = (self.id, self.gateway.limits());
        let quota = |reference: &Signed<Ref>| match writers.chain(reference.signer()) {
            Some(_) if reference.id == *id && reference.heads.is_empty() => Quota::Departures,
            Some(_) if reference.id == *id => Quota::Releases,
            _ => Quota::Unauthorized,
        };
        let mut counts = HashMap::<Quota, usize>::new();
        self.got.held.blobs.refs().for_each(|held| *counts.entry(quota(held)).or_default() += 1);
        let order = |blob: &Blob| blob.reference().map(|reference| Ref::order(reference));
        refs.sort_by_cached_key(|blob| Reverse(order(blob)));
        let mut newest_dropped = None;
        for blob in refs {
            let Some(reference) = blob.reference() else { continue };
            let quota = quota(reference);
            let count = counts.entry(quota).or_default();
            *count += 1;
            let is_authorised = quota != Quota::Unauthorized;
            if *count > if is_authorised { limits.refs } else { limits.unauthorized_refs } {
                newest_dropped = newest_dropped.or(order(&blob).filter(|_| is_authorised));
                continue;
            }
            if reference.id == *id && quota == Quota::Unauthorized {
                let reason = format!("its signer {} may not write this path", reference.signer());
                self.refuse(reference.cid(), RefusalKind::Unauthorized, reason);
            }
            self.keep(blob);
        }

        let kept = self.got.held.blobs.refs().filter(|held| quota(held) != Quota::Unauthorized);
        let newest = kept.max_by_key(|held| (held.generation, held.ts())).map(|it| Ref::order(it));
        let is_newer = |(signer, ts): &(Principal, Timestamp)| {
            writers.chain(*signer).is_some() && newest.as_ref().is_none_or(|order| order.2 <= *ts)
        };
        if self.overlong_refs.iter().any(is_newer) {
            self.fail(FetchError::Limit(64, "heads"));
        } else if newest_dropped > newest {
            self.fail(FetchError::Limit(limits.refs, "Refs"));
        }
    }

    /// Asks only for signers who need one: first the owner's grants, then each delegate's.
    pub(super) async fn capabilities(&mut self, mut strangers: HashSet<Principal>) {
        if !self.keep_strangers(&mut strangers) {
            return;
        }
        let owners = self.gateway.capabilities(self.id).await;
        let mut owners = self.noting(owners).unwrap_or_default();
        let for_strangers = |grants: &[(Cid, Principal)], strangers: &HashSet<Principal>| {
            let grants = grants.iter().filter(|(_, delegate)| strangers.contains(delegate));
            grants.map(|(cid, _)| *cid).collect::<Vec<_>>()
        };
        self.keep_capabilities(for_strangers(&owners, &strangers)).await;
        if !self.keep_strangers(&mut strangers) {
            return;
        }

        owners.truncate(MAX_CAPABILITIES);
        let mut delegates: HashSet<Principal> = owners.iter().map(|(_, key)| *key).collect();
        delegates.extend(Writers::of(self.id, &self.got.held.blobs).direct());
        let gateway = self.gateway;
        let list = |key| async move { (key, gateway.capabilities(&DocId::home(key)).await) };
        let mut lists = stream::iter(delegates).map(list).buffer_unordered(gateway.connections());
        let mut wanted = Vec::new();
        while let Some((delegate, grants)) = lists.next().await {
            let agents = for_strangers(&self.noting(grants).unwrap_or_default(), &strangers);
            if !agents.is_empty() {
                wanted.extend(for_strangers(&owners, &HashSet::from([delegate])));
                wanted.extend(agents.into_iter().take(MAX_CAPABILITIES));
            }
        }
        self.keep_capabilities(wanted).await
    }

    /// Leaves the keys that still may not write, and says whether there are any.
    fn keep_strangers(&self, keys: &mut HashSet<Principal>) -> bool {
        let writers = Writers::of(self.id, &self.got.held.blobs);
        keys.retain(|key| writers.chain(*key).is_none());
        !keys.is_empty()
    }

    async fn keep_capabilities(&mut self, mut cids: Vec<Cid>) {
        cids.truncate(MAX_CAPABILITIES);
        let mut blobs = self.obtain(cids).await;
        // The owner's first, since they say which of the others matter.
        blobs.sort_by_key(|blob| blob.signer() != self.id.space);
        let owner = self.id.space;
        let owners = self.got.held.blobs.capabilities().filter(|grant| grant.signer() == owner);
        let mut issuers: HashSet<Principal> =
            owners.map(|grant| grant.delegate).chain([owner]).collect();
        for blob in blobs {
            if let Blob::Capability(grant) = &blob
                && issuers.contains(&grant.signer())
            {
                issuers.extend((grant.signer() == owner).then_some(grant.delegate));
                self.keep(blob);
            }
        }
    }

    /// Keeps only the Changes that authorised Refs reach.
    async fn changes(&mut self, mut pending: Vec<Cid>) {
        let limit = self.gateway.limits().changes;
        let mut reached: HashSet<Cid> = pending.iter().copied().collect();
        let mut arrived: HashMap<Cid, Blob> = HashMap::new();
        for round in 1.. {
            let mut missing = Vec::new();
            while let Some(cid) = pending.pop() {
                if let Some(blob @ Blob::Change(_)) = arrived.remove(&cid) {
                    self.keep(blob);
                }
                match self.got.held.blobs.change(&cid) {
                    Some(change) => {
                        pending.extend(change.deps.iter().filter(|dep| reached.insert(**dep)))
                    }
                    None if self.has_met(&cid) || self.asked.contains(&cid) => {}
                    None => missing.push(cid),
                }
            }
            if reached.len() > limit {
                self.fail(FetchError::Limit(limit, "Changes"));
                break;
            } else if missing.is_empty() || self.is_spent() {
                break;
            }
            pending.clone_from(&missing);
            if round == ROUNDS_BEFORE_LISTING {
                // Only a short cut, so its failure is none of the document's.
                let listed = self.gateway.changes(self.id).await.unwrap_or_default();
                missing.extend(listed.into_iter().take(limit));
            }
            arrived.extend(self.obtain(missing).await.into_iter().map(|blob| (blob.cid(), blob)));
        }
    }
}

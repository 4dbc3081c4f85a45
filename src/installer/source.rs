//! Who says what became of each pin: a marketplace, or the signed blobs that a gateway serves.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::{
    catalogue::{
        Advice, Catalogue, Derivation, Evidence, Found, Install, Lookup, MAX_MOVES, Record, Scope,
        StoredEntry, Takedowns, Transition, UpdateReply, UpdateResult, UpdateStatus, replay_pins,
    },
    net::{
        fetch::fetch_document,
        gateway::Gateway,
        marketplace::{Marketplace, is_deferred},
    },
    seed::{BlobSet, DocId, Timestamp, Version},
};

const DOCUMENTS_AT_ONCE: usize = 16;

pub(crate) enum Source {
    Marketplace(Marketplace),
    /// It knows no tools and no takedowns.
    Gateway(Box<Gateway>),
}

impl Source {
    pub(super) async fn check(&self, installs: &[Install]) -> anyhow::Result<UpdateReply> {
        match self {
            Self::Marketplace(server) => {
                let context = || format!("cannot check with {}", server.origin());
                let reply = server.check(installs).await.with_context(context)?;
                ensure!(!reply.results.iter().any(is_deferred), "{}: it is too busy", context());
                Ok(reply)
            }
            Self::Gateway(gateway) => verify(gateway, installs).await,
        }
    }
}

/// Builds the catalogue of just these templates, so that the answers are a marketplace's.
async fn verify(gateway: &Gateway, installs: &[Install]) -> anyhow::Result<UpdateReply> {
    let now = Timestamp::now();
    let parse =
        |it: &Install| Some((it.id.as_ref()?.parse().ok()?, it.version.as_ref()?.parse().ok()?));
    let pins: Vec<Option<(DocId, Version)>> = installs.iter().map(parse).collect();
    let mut wanted: HashSet<DocId> = pins.iter().flatten().map(|(id, _)| id.clone()).collect();
    let (mut evidence, mut blobs) = (HashMap::<DocId, Evidence>::new(), HashMap::new());
    for _ in 0..=MAX_MOVES {
        let fetches = stream::iter(std::mem::take(&mut wanted)).map(|id| gather(gateway, id, now));
        let fetched: Vec<_> = fetches.buffer_unordered(DOCUMENTS_AT_ONCE).try_collect().await?;
        for (id, own, held) in fetched {
            wanted
                .extend(own.departure().and_then(|it| it.target).filter(|to| to.space == id.space));
            blobs.insert(id.clone(), held);
            evidence.insert(id, own);
        }
        wanted.retain(|id| !evidence.contains_key(id));
    }
    let stored = evidence.iter().filter_map(|(id, own)| {
        let record = Transition::of(id, &evidence, &Takedowns::default(), now)?.record;
        Some(StoredEntry {
            id: id.clone(),
            revision: Default::default(),
            first_seen: record.first_seen,
            logged_at: None,
            state: record.state?,
            derived: own.derived.clone()?,
            template: None,
            probe: None,
            site_probe: None,
            curation: Default::default(),
        })
    });
    let mut catalogue = Catalogue::empty("", Scope::default());
    catalogue.apply(stored.collect());

    let advise = |pin: &Option<(DocId, Version)>| {
        let (id, version) = pin.as_ref()?;
        let entry = catalogue.get(id)?;
        let found = match entry.find(version) {
            Some(pin) => Some(Found::Release(pin.place)),
            None => replay_pins(entry, &blobs[id], std::slice::from_ref(version)).pop().flatten(),
        };
        Some(Advice::of(&catalogue, entry, &found.map_or(Lookup::Unknown, Lookup::Found)))
    };
    let advice =
        pins.iter().map(|pin| advise(pin).unwrap_or(Advice::bare(UpdateStatus::UnknownTemplate)));
    let results = installs.iter().cloned().zip(advice).map(UpdateResult::new).collect();
    Ok(UpdateReply { as_of: Some(now.to_string()), stale: false, results })
}

async fn gather(
    gateway: &Gateway,
    id: DocId,
    now: Timestamp,
) -> anyhow::Result<(DocId, Evidence, BlobSet)> {
    let fetched = fetch_document(gateway, &id, &[]).await;
    let (mut fetched, claim) =
        fetched.with_context(|| format!("cannot fetch {id} from {}", gateway.url()))?;
    fetched.held.was_template = true;
    let derived = Derivation::of(&id, &fetched.held, &[], now).derived;
    // Someone installed it, so what is gone now was there once.
    let is_known = claim.is_gone() || derived.releases.iter().any(|it| it.verdict.is_template);
    let evidence = Evidence {
        derived: Some(derived),
        claims: Vec::from_iter(claim.is_gone().then(|| (gateway.url().name(), claim))),
        record: Record { first_seen: is_known.then_some(now), ..Record::default() },
        ..Evidence::default()
    };
    Ok((id, evidence, fetched.held.blobs))
}

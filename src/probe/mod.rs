//! Checks, at most daily and without credentials, the addresses that documents name: each fixed
//! `mcp` URL, and each publisher's site.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use futures_util::{StreamExt, stream};
use url::Url;

use crate::{
    catalogue::{Catalogue, Entry, Probe, ProbeOutcome},
    net::{
        gateway::{GatewayError, SiteConfig},
        guard::Guarded,
        mcp,
    },
    seed::{DocId, Principal, Timestamp},
    store::{ProbeKind, Store},
    template::Executor,
};

const VALID_FOR: Duration = Duration::from_secs(24 * 3600);
const ROUND_INTERVAL: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(30);
const TEMPLATES_PER_ROUND: usize = 2000;
const HOSTS_AT_ONCE: usize = 16;
/// Per round, so that one host with many templates delays no other and is not flooded.
const TARGETS_PER_HOST: usize = 8;

pub struct Prober(Guarded);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    Endpoint(String),
    Site(String, Principal),
}

/// The documents that lack a fresh probe of one target, and such a probe if another has one.
#[derive(Default)]
struct Pending {
    fresh: Option<Probe>,
    documents: BTreeSet<DocId>,
}

impl Prober {
    /// `allows_private` lifts the guard, for a marketplace whose services are on its own network.
    pub fn new(allows_private: bool) -> Result<Self, GatewayError> {
        Guarded::new(allows_private).map(Self)
    }

    /// Probes until it is dropped. Each round looks at what changed, and at the next stretch of
    /// the catalogue for probes that have expired or had to wait.
    pub async fn run(&self, store: &Store, catalogue: impl Fn() -> Catalogue) {
        // The catalogue lags its store, which must not cause a second probe.
        let mut done: HashMap<Target, Probe> = HashMap::new();
        let (mut revision, mut next) = (catalogue().revision(), None::<DocId>);
        loop {
            let (now, catalogue) = (Timestamp::now(), catalogue());
            let mut entries: Vec<_> = match next.take() {
                Some(first) => {
                    catalogue.entries_from(first).take(TEMPLATES_PER_ROUND + 1).cloned().collect()
                }
                None => {
                    done.retain(|_, probe| probe.time.after(VALID_FOR) > now);
                    catalogue.entries().take(TEMPLATES_PER_ROUND + 1).cloned().collect()
                }
            };
            next = entries.get(TEMPLATES_PER_ROUND).map(|entry| entry.id.clone());
            let changed = catalogue.changed_since(revision).filter_map(|id| catalogue.get(id));
            entries.extend(changed.take(TEMPLATES_PER_ROUND).cloned());
            entries.retain(|entry| entry.offered().is_some());
            revision = catalogue.revision();
            drop(catalogue);

            let mut by_host: BTreeMap<String, Vec<_>> = BTreeMap::new();
            for (target, mut pending) in pending(&entries, now) {
                pending.fresh = pending.fresh.or_else(|| done.get(&target).cloned());
                let host =
                    Url::parse(target.url()).ok().and_then(|url| Some(url.host_str()?.to_owned()));
                by_host.entry(host.unwrap_or_default()).or_default().push((target, pending));
            }
            let hosts =
                stream::iter(by_host.into_values()).map(|targets| self.probe_host(store, targets));
            done.extend(hosts.buffer_unordered(HOSTS_AT_ONCE).concat().await);
            tokio::time::sleep(ROUND_INTERVAL).await;
        }
    }

    async fn probe_host(
        &self,
        store: &Store,
        targets: Vec<(Target, Pending)>,
    ) -> Vec<(Target, Probe)> {
        let mut done = Vec::new();
        for (target, Pending { fresh, documents }) in targets.into_iter().take(TARGETS_PER_HOST) {
            let probe = match fresh {
                Some(probe) => probe,
                None => {
                    let outcome = tokio::time::timeout(TIMEOUT, self.check(&target)).await;
                    let outcome = outcome.ok().flatten().unwrap_or(ProbeOutcome::Unreachable);
                    Probe::new(target.url().to_owned(), outcome, None, Timestamp::now())
                }
            };
            let kind = match target {
                Target::Endpoint(_) => ProbeKind::Endpoint,
                Target::Site(..) => ProbeKind::Site,
            };
            if let Err(error) = store.record_probe(kind, &Vec::from_iter(documents), &probe).await {
                tracing::warn!("Could not store a probe: {error}");
            }
            done.push((target, probe));
        }
        done
    }

    async fn check(&self, target: &Target) -> Option<ProbeOutcome> {
        let url = Url::parse(target.url()).ok()?;
        match target {
            Target::Endpoint(_) => mcp::probe(&self.0, url).await,
            // Anyone on the way could answer for a site that has no TLS.
            Target::Site(..) if url.scheme() != "https" && !self.0.allows_private => None,
            Target::Site(_, space) => {
                let (source, config) =
                    self.0.json::<SiteConfig>(url.join(SiteConfig::PATH).ok()?).await?;
                // A redirect to another host would be that host's word.
                let is_named = config.space == *space && source.host() == url.host();
                is_named.then_some(ProbeOutcome::Reachable)
            }
        }
    }
}

impl Target {
    fn url(&self) -> &str {
        let (Self::Endpoint(url) | Self::Site(url, _)) = self;
        url
    }
}

/// The targets that some document lacks a fresh probe of.
fn pending(listed: &[Arc<Entry>], now: Timestamp) -> HashMap<Target, Pending> {
    let mut pending: HashMap<Target, Pending> = HashMap::new();
    let mut note = |target, id: DocId, last: Option<&Probe>| {
        let pending = pending.entry(target).or_default();
        match last.filter(|probe| probe.time.after(VALID_FOR) > now) {
            Some(fresh) => drop(pending.fresh.get_or_insert_with(|| fresh.clone())),
            None => drop(pending.documents.insert(id)),
        }
    };
    for Entry { id, template, probe, publisher, .. } in listed.iter().map(|entry| &**entry) {
        let template =
            template.as_ref().filter(|template| template.executor == Some(Executor::Mcp));
        let service = template.and_then(|template| template.service.as_ref());
        if let Some(service) = service.filter(|service| !service.url.contains('{')) {
            note(Target::Endpoint(service.url.clone()), id.clone(), probe.as_ref());
        }
        if let Some(site) = &publisher.site_url {
            let target = Target::Site(site.to_string(), id.space);
            note(target, DocId::home(id.space), publisher.site_probe.as_ref());
        }
    }
    pending.retain(|_, pending| !pending.documents.is_empty());
    pending
}

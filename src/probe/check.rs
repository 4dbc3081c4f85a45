//! One probe: asks an endpoint or a site, unless that was just done, and stores what it saw.

use std::time::Duration;

use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};
use url::Url;

use crate::{
    catalogue::{ObservedTools, Probe, ProbeOutcome, ToolList, compare_tools},
    net::{
        gateway::SiteConfig,
        guard::Guarded,
        mcp::{self, Listing, Observation},
    },
    seed::{DocId, Principal, Timestamp},
    store::{NewTools, Store, StoreError},
};

/// Room for a handshake and for a listing, which has a limit of its own.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Checker {
    client: Guarded,
    interval: Duration,
    /// Reading a list takes several times its size in memory.
    readers: Semaphore,
}

impl Checker {
    pub(super) fn new(client: Guarded, interval: Duration) -> Self {
        Self { client, interval, readers: Semaphore::new(2) }
    }

    pub(super) fn is_fresh(&self, probe: &Probe) -> bool {
        probe.time.after(self.interval) > Timestamp::now()
    }

    pub(super) async fn endpoint(
        &self,
        store: &Store,
        url: &str,
        templates: &[DocId],
    ) -> Result<(), StoreError> {
        let last = store.endpoint_probe(url).await?;
        if let Some(fresh) = last.as_ref().filter(|last| self.is_fresh(last)) {
            return store.record_endpoint(templates, fresh, None).await;
        }
        let observing = async { Some(mcp::observe(&self.client, &url.parse().ok()?).await) };
        let Observation { outcome, listing, .. } =
            timeout(TIMEOUT, observing).await.ok().flatten().unwrap_or(Observation::UNREACHABLE);
        let mut probe = Probe::new(url.to_owned(), outcome, last.as_ref(), Timestamp::now());
        let reader = self.readers.acquire().await;
        let read = |Listing { instructions, tools }| ToolList::new(&instructions, &tools);
        let new = match spawn_blocking(move || listing.and_then(read)).await? {
            Ok(list) => note_tools(store, &mut probe, list).await?,
            Err(fault) => {
                probe.fault = Some(fault);
                None
            }
        };
        drop(reader);
        store.record_endpoint(templates, &probe, new).await
    }

    pub(super) async fn site(
        &self,
        store: &Store,
        url: &str,
        space: Principal,
    ) -> Result<(), StoreError> {
        let last = store.site_probe(space).await?.filter(|last| last.url == url);
        if last.as_ref().is_some_and(|last| self.is_fresh(last)) {
            return Ok(());
        }
        let outcome = match self.site_names(url).await == Some(space) {
            true => ProbeOutcome::Reachable,
            false => ProbeOutcome::Unreachable,
        };
        store
            .record_site(
                space,
                &Probe::new(url.to_owned(), outcome, last.as_ref(), Timestamp::now()),
            )
            .await
    }

    async fn site_names(&self, url: &str) -> Option<Principal> {
        // Anyone on the way could answer for a site that has no TLS.
        let url = Url::parse(url)
            .ok()
            .filter(|url| url.scheme() == "https" || self.client.allows_private)?;
        let (source, config) =
            self.client.json::<SiteConfig>(url.join(SiteConfig::PATH).ok()?).await?;
        // A redirect to another host would be that host's word.
        (source.host() == url.host()).then_some(config.space)
    }
}

/// Makes `list` the probe's, and gives what to store if it is not the last one.
async fn note_tools(
    store: &Store,
    probe: &mut Probe,
    list: ToolList,
) -> Result<Option<NewTools>, StoreError> {
    let (previous, digest, count, now) =
        (probe.digest(), list.digest, list.tools.len(), probe.time);
    if let Some(same) = probe.tools.as_mut().filter(|tools| tools.digest == digest) {
        same.observed = now;
        return Ok(None);
    }
    let before = match previous {
        Some(previous) => store.tool_list(&probe.url, previous).await?,
        None => None,
    };
    let compare =
        move || (serde_json::to_string(&list), before.map(|before| compare_tools(&before, &list)));
    let (json, difference) = spawn_blocking(compare).await?;
    let json = json?;
    let tools =
        ObservedTools { digest, previous, count, bytes: json.len(), since: now, observed: now };
    probe.tools = Some(tools.into());
    Ok(Some(NewTools { digest, json, difference }))
}

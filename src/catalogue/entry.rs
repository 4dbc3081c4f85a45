//! One template, as pages and the API see it.

use std::sync::Arc;

use super::{
    Curation, Derived, Pin, Probe, Profile, Release, Revision, Synopsis, TemplateState,
    sharing::Sharing,
};
use crate::{
    seed::{DocId, Principal, Timestamp, Version},
    template::Template,
};

/// One document as the store keeps it, template or not.
pub struct StoredEntry {
    pub id: DocId,
    pub revision: Revision,
    pub first_seen: Option<Timestamp>,
    pub logged_at: Option<Timestamp>,
    pub state: TemplateState,
    pub derived: Derived,
    pub template: Option<Template>,
    /// The last probes of an endpoint and of a site, which the document may no longer name.
    pub probe: Option<Probe>,
    pub site_probe: Option<Probe>,
    /// If it has had an approval: with the template that a curated marketplace shows.
    pub curation: Option<Box<(Curation, Option<Template>)>>,
}

impl StoredEntry {
    /// As a curated marketplace has it.
    pub(super) fn curated(mut self) -> Self {
        let (curation, template) = *self.curation.take().unwrap_or_default();
        let state = self.state.curated(&self.derived.releases, curation.approved);
        Self { state, template, logged_at: curation.logged_at, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Publisher {
    pub space: Principal,
    /// `space` as text, which is slow to work out.
    pub key: Box<str>,
    /// From the space's verified home document. Always show the short key beside it.
    pub name: Option<String>,
    pub site_url: Option<url::Url>,
    /// Whether the operator vouches for it.
    pub is_trusted: bool,
    /// The last check of `site_url`.
    pub site_probe: Option<Probe>,
}

impl Publisher {
    pub(super) fn of(space: Principal, home: Option<&StoredEntry>, is_trusted: bool) -> Self {
        let home = home.filter(|home| !home.state.is_concealed());
        let Profile { name, site_url, .. } =
            home.map(|it| it.derived.profile.clone()).unwrap_or_default();
        // A name must not look like the mark of a verified domain.
        let name = name.map(|name| {
            name.replace(['✓', '✔', '✅', '☑', '√', '🗸', '🗹', '⍻'], "").trim().to_owned()
        });
        let name = name.filter(|name| !name.is_empty());
        let is_current =
            |probe: &Probe| site_url.as_ref().is_some_and(|url| url.as_str() == probe.url);
        let site_probe = home.and_then(|home| home.site_probe.clone()).filter(is_current);
        Self { space, key: space.to_string().into(), name, site_url, is_trusted, site_probe }
    }

    /// The site's host, if the site and the home document name each other.
    pub fn verified_domain(&self) -> Option<&str> {
        self.site_probe.as_ref().filter(|probe| probe.outcome.is_alive())?;
        self.site_url.as_ref()?.host_str()
    }
}

/// A private or blocked template has no releases and no `template` here, so that nothing of it
/// can be shown by mistake.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: DocId,
    /// Grows with any change to the entry, its publisher or its reviews.
    pub revision: Revision,
    pub first_seen: Timestamp,
    /// When the log last had something to say of it.
    pub logged_at: Timestamp,
    pub state: Arc<TemplateState>,
    /// Of a private or blocked template: the versions that MCP clients must be told to drop.
    pub recalled: Box<[Version]>,
    /// Of the release that [`Self::shown`] gives.
    pub template: Option<Arc<Synopsis>>,
    pub publisher: Arc<Publisher>,
    /// The last probe of the URL that the template names now.
    pub probe: Option<Probe>,
    releases: Arc<[Release]>,
    unverified: Option<Box<str>>,
    refused_refs: usize,
    history_bytes: usize,
    has_reviews: bool,
}

impl Entry {
    /// `None` for a document that has never been a template at its address.
    pub(super) fn of(
        stored: StoredEntry,
        publisher: Arc<Publisher>,
        sharing: &mut Sharing,
    ) -> Option<Self> {
        let StoredEntry { id, revision, state, mut derived, mut template, probe, .. } = stored;
        let (first_seen, mut recalled) = (stored.first_seen?, Box::default());
        if state.is_concealed() {
            let exported = derived
                .releases
                .iter()
                .filter(|it| it.verdict.suits_mcp_clients() && state.was_approved(&it.version));
            recalled = exported.map(|release| release.version.clone()).collect();
            (derived, template) = (Derived::default(), None);
        }
        let service = template.as_ref().and_then(|template| template.service.as_ref());
        Some(Self {
            id,
            revision,
            first_seen,
            logged_at: stored.logged_at.unwrap_or(first_seen),
            state: sharing.state(state),
            recalled,
            template: template.as_ref().map(|template| sharing.synopsis(template)),
            publisher,
            probe: probe.filter(|probe| service.is_some_and(|service| service.url == probe.url)),
            releases: sharing.releases(derived.releases),
            unverified: derived.unverified.map(Box::from),
            refused_refs: derived.refused_refs,
            history_bytes: derived.history_bytes,
            has_reviews: derived.has_reviews,
        })
    }

    /// `id` as text, without working out the key's.
    pub fn address(&self) -> String {
        ["hm://", &self.publisher.key, self.id.path.as_str()].concat()
    }

    /// Oldest first.
    pub fn releases(&self) -> &[Release] {
        &self.releases
    }

    pub fn offered(&self) -> Option<&Release> {
        self.releases().get(self.state.offered?)
    }

    /// The offered release, else the newest that is a template and is not blocked.
    pub fn shown(&self) -> Option<&Release> {
        self.releases().get(self.state.shown(self.releases())?)
    }

    pub fn pin(&self, place: usize) -> Option<Pin<'_>> {
        Pin::release(self.releases(), place)
    }

    /// `None` for a version that is no release, which may still be authorised.
    pub fn find(&self, version: &Version) -> Option<Pin<'_>> {
        self.pin(self.releases().iter().rposition(|release| release.version == *version)?)
    }

    /// The author's message, if the template as it now stands or this version is deprecated.
    pub fn deprecation<'a>(&'a self, pin: &Pin<'a>) -> Option<&'a str> {
        let current = self.template.as_ref().and_then(|template| template.deprecated.as_deref());
        current.or(pin.verdict.digests.deprecated())
    }

    /// Whether the template still names the endpoint that a version does.
    pub fn has_endpoint_of(&self, pin: &Pin<'_>) -> bool {
        self.shown().is_some_and(|shown| pin.verdict.digests.has_url_of(&shown.verdict.digests))
    }

    /// The last probe of the endpoint that a version names, if the template still names it.
    pub fn probe_of(&self, pin: &Pin<'_>) -> Option<&Probe> {
        self.probe.as_ref().filter(|_| self.has_endpoint_of(pin))
    }

    /// The author's reason, if the offered release takes this version back.
    pub fn yank_reason(&self, version: &Version) -> Option<&str> {
        self.offered()?.verdict.digests.yank_reason(version)
    }

    /// When Seedrack first held the release that stands for the template.
    pub fn updated(&self) -> Timestamp {
        self.shown().map_or(self.first_seen, |release| release.seen.max(self.first_seen))
    }

    /// Why a newer version could not be verified.
    pub fn unverified(&self) -> Option<&str> {
        let reason = self.state.obstacle.as_deref().or(self.unverified.as_deref());
        reason.filter(|_| !self.state.is_concealed())
    }

    /// How many Refs for this address were signed by keys that may not write it.
    pub fn refused_refs(&self) -> usize {
        self.refused_refs
    }

    /// Roughly the memory that it takes to show, prove or replay any of its versions.
    pub fn history_bytes(&self) -> usize {
        self.history_bytes
    }

    pub fn has_reviews(&self) -> bool {
        self.has_reviews
    }
}

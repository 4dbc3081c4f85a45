//! What is indexed of a template, and how much each of its words counts.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde::{Deserialize, Serialize};

use super::words::{
    self, camel_humps, fold, grams, is_filler, is_unspaced, key, owner_label, phrase, stem,
};
use super::{
    Claim, category,
    meaning::{TextKey, VectorSlot},
};
use crate::{
    catalogue::{Catalogue, Detail, Entry, ProbeOutcome, ToolList},
    mcp::registry_name,
    net::gateway::FileId,
    seed::{DocId, Timestamp},
    template::guide_text,
};

/// Words past these counts weigh as little as the guide's, so stuffing a field gains nothing.
const NAME_WORDS: usize = 12;
const LABEL_WORDS: usize = 16;
const SUMMARY_WORDS: usize = 60;
/// An endpoint's tools share so many bytes for their descriptions, and as many for their names.
const TOOL_TEXT_BYTES: usize = 64 << 10;

/// The least impact that a word of the name has.
pub(super) const NAME_IMPACT: u8 = 10;
/// Of a word, or of words run together, that is the whole name.
pub(super) const WHOLE_NAME_IMPACT: u8 = 20;
/// Of a whole host. The domains above it have less.
pub(super) const HOST_IMPACT: u8 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Facet {
    Executor,
    Auth,
    Mode,
    Category,
    Probe,
    Verified,
}

impl Facet {
    pub const ALL: [Self; 6] =
        [Self::Executor, Self::Auth, Self::Mode, Self::Category, Self::Probe, Self::Verified];

    /// Its name in a query.
    pub fn as_str(self) -> &'static str {
        ["executor", "auth", "mode", "category", "probe", "verified"][self as usize]
    }

    /// Values that differ only in case, or in what parts their words, are one value.
    pub fn value(text: &str) -> String {
        let lower = text.to_lowercase().replace('&', " and ");
        let words = lower.split(|c: char| c.is_whitespace() || "-_".contains(c));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    }
}

/// The offered version of one template, with its secrets already masked.
#[derive(Clone, Debug)]
pub struct Listing {
    pub id: DocId,
    pub name: String,
    pub host: String,
    pub url: String,
    pub category: String,
    pub tags: Vec<String>,
    pub summary: String,
    pub guide: String,
    /// Of the tools that its endpoint lists.
    pub tool_names: String,
    pub tool_descriptions: String,
    pub publisher: String,
    pub executor: &'static str,
    pub auth: &'static str,
    pub mode: &'static str,
    pub deprecated: bool,
    pub probe: Option<ProbeOutcome>,
    pub verified_domain: Option<String>,
    pub claim: Claim,
    pub has_icon: bool,
    /// By Seedrack's clock, as is `updated`.
    pub first_seen: Timestamp,
    pub updated: Timestamp,
    /// Changes whenever any of the above does.
    pub fingerprint: u64,
}

pub(super) fn fingerprint(entry: &Entry, catalogue: &Catalogue) -> u64 {
    let mut hasher = DefaultHasher::new();
    let version = entry.offered().map(|release| &release.version);
    let probe = entry.probe.as_ref().map(|probe| (<&str>::from(probe.outcome), probe.digest()));
    let publisher = (&entry.publisher.name, entry.publisher.verified_domain());
    (version, probe, publisher, entry.first_seen, entry.updated()).hash(&mut hasher);
    Claim::of(entry, catalogue).hash(&mut hasher);
    hasher.finish()
}

/// The number of each facet's value, in a snapshot's `FacetValues`.
pub(super) type Facets = [u32; Facet::ALL.len()];

/// What filtering and ordering need. It is stored with the document and then held in memory.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) id: DocId,
    pub(super) name: Box<str>,
    /// Given when the record is loaded.
    #[serde(skip)]
    pub(super) facets: Facets,
    pub(super) is_category_inferred: bool,
    pub(super) has_icon: bool,
    pub(super) deprecated: bool,
    pub(super) looks: key::Short,
    pub(super) domain: key::Short,
    pub(super) url: Option<key::Short>,
    pub(super) claim: Claim,
    pub(super) text: TextKey,
    /// A factor near 1 from what Seedrack checked itself: the domain and the endpoint.
    pub(super) boost: f32,
    pub(super) first_seen: Timestamp,
    pub(super) updated: Timestamp,
    pub(super) fingerprint: u64,
}

/// What a search reads of every match. It is apart from the record, so that many fit in a cache line.
pub(super) struct Gist {
    /// The place of its facets among its segment's groups.
    pub(super) group: u32,
    pub(super) boost: f32,
    pub(super) deprecated: bool,
    pub(super) vector: VectorSlot,
}

/// Each term's weight in one template. It is indexed as the term's frequency, so that a query
/// word costs one posting list instead of one per field.
#[derive(Default)]
pub(super) struct Impacts(HashMap<String, u8>);

impl Impacts {
    fn raise(&mut self, term: &str, impact: u8) {
        match self.0.get_mut(term) {
            Some(known) => *known = impact.max(*known),
            None => drop(self.0.insert(term.to_owned(), impact)),
        }
    }

    fn word(&mut self, word: &str, impact: u8) {
        if word.starts_with(is_unspaced) {
            grams(word, 1).chain(grams(word, 2)).for_each(|gram| self.raise(gram, impact));
        } else {
            self.raise(word, if is_filler(word) { impact.div_ceil(4) } else { impact });
        }
    }

    /// `impact` is given each word's place in the text.
    fn text(&mut self, text: &str, impact: impl Fn(usize) -> u8) {
        for (place, word) in words::words(text).enumerate() {
            self.word(&word, impact(place));
        }
    }

    /// A word counts for more the more of the name it is. Neighbours count joined too.
    fn name(&mut self, name: &str) {
        self.text(name, |_| 1);
        let words: Vec<String> = words::words(name).take(NAME_WORDS).collect();
        for length in 1..=words.len() {
            for (place, run) in words.windows(length).enumerate() {
                let share = (8 * length / words.len()) as u8;
                if length == 1 || place == 0 || length <= 3 {
                    self.word(&fold(&run.concat()), NAME_IMPACT + share + 2 * u8::from(place == 0));
                }
            }
        }
        for span in words::spans(name).take(NAME_WORDS) {
            camel_humps(&name[span]).for_each(|hump| self.word(&fold(hump), 6));
        }
    }

    /// Each term, as often as its impact.
    pub(super) fn spelled_out(&self) -> String {
        let repeated = self.0.iter().flat_map(|(term, &impact)| {
            std::iter::repeat_n([term.as_str(), " "], impact.into()).flatten()
        });
        repeated.collect()
    }
}

impl Listing {
    pub(super) fn of(
        entry: &Entry,
        catalogue: &Catalogue,
        Detail { template, document, .. }: Detail,
    ) -> Self {
        let (host, url) = template.service.map(|service| (service.host, service.url)).unzip();
        Self {
            id: entry.id.clone(),
            name: template.name,
            host: host.unwrap_or_default(),
            url: url.unwrap_or_default(),
            category: template.category.unwrap_or_default(),
            tags: template.tags,
            summary: template.summary,
            guide: guide_text(&document),
            tool_names: String::new(),
            tool_descriptions: String::new(),
            publisher: entry.publisher.name.clone().unwrap_or_default(),
            executor: template.executor.map_or("", |it| it.into_str()),
            auth: template.auth.map_or("", |it| it.into_str()),
            mode: template.mode.into_str(),
            deprecated: template.deprecated.is_some(),
            probe: entry.probe.as_ref().map(|probe| probe.outcome),
            verified_domain: entry.publisher.verified_domain().map(str::to_owned),
            first_seen: entry.first_seen,
            updated: entry.updated(),
            fingerprint: fingerprint(entry, catalogue),
            claim: Claim::of(entry, catalogue),
            has_icon: document.text("icon").and_then(FileId::of_link).is_some(),
        }
    }

    pub(super) fn add_tools(&mut self, list: &ToolList) {
        let share = TOOL_TEXT_BYTES / list.tools.len().max(1);
        let start = |text: &'_ str| format!("{} ", &text[..text.floor_char_boundary(share)]);
        for tool in &list.tools {
            self.tool_names += &start(&tool.name);
            self.tool_descriptions += &start(&tool.description);
        }
    }

    pub(super) fn impacts(&self) -> Impacts {
        let first = |count: usize, impact: u8| move |place| if place < count { impact } else { 1 };
        let mut impacts = Impacts::default();
        impacts.text(&self.guide, |_| 1);
        impacts.text(&self.tool_descriptions, |_| 1);
        impacts.text(&self.tool_names, |_| 2);
        for span in words::spans(&self.tool_names) {
            camel_humps(&self.tool_names[span]).for_each(|hump| impacts.word(&fold(hump), 2));
        }
        impacts.text(&self.url, first(LABEL_WORDS, 2));
        impacts.text(self.id.path.as_str(), |_| 1);
        impacts.text(&self.publisher, first(NAME_WORDS, 4));
        impacts.text(self.verified_domain.as_deref().unwrap_or_default(), |_| 3);
        impacts.text(owner_label(&self.host), first(LABEL_WORDS, 7));
        let labels = format!("{} {}", self.category, self.tags.join(" "));
        impacts.text(&labels, first(LABEL_WORDS, 7));
        // A summary leads with what the service is, and a short one is about little else.
        let is_short = words::spans(&self.summary).nth(14).is_none();
        impacts.text(&self.summary, |place| match place {
            0..10 => 6 + u8::from(is_short),
            10..SUMMARY_WORDS => 5,
            _ => 1,
        });
        impacts.name(&self.name);
        impacts
    }

    /// The stems of those `words` that are not their own stem, and the summary's phrases.
    pub(super) fn stems(&self, words: &Impacts) -> Impacts {
        let mut stems = Impacts::default();
        for (word, &impact) in &words.0 {
            let stem = stem(word);
            if stem != *word {
                stems.raise(&stem, impact);
            }
        }
        let summary = words::words(&self.summary).take(SUMMARY_WORDS);
        let summary: Vec<String> = summary.filter(|word| !is_filler(word)).collect();
        for (place, pair) in summary.windows(2).enumerate() {
            stems.raise(&phrase(&pair[0], &pair[1]), if place < 8 { 10 } else { 8 });
        }
        stems
    }

    pub(super) fn keys(&self) -> Impacts {
        let mut keys = Impacts::default();
        keys.raise(&key::spelling(&self.name), 1);
        keys.raise(&key::name(&self.name), 1);
        for short in [Some(key::looks(&self.name)), key::url(&self.url)].into_iter().flatten() {
            keys.raise(&short.term(), 1);
        }
        keys.raise(&key::address(&self.id.to_string()), 1);
        keys.raise(&key::address(&self.id.space.to_string()), 1);
        keys.raise(&key::address(&self.id.space.short()), 1);
        let in_registry = registry_name(&self.id.space.to_string(), &self.id.path);
        keys.raise(&key::address(&in_registry), 1);
        for name in [&in_registry, &self.name] {
            key::trigrams(name).iter().for_each(|trigram| keys.raise(trigram, 1));
        }
        let host = self.host.split(':').next().unwrap_or_default();
        for host in [Some(host), self.verified_domain.as_deref()].into_iter().flatten() {
            let parents = host.match_indices('.').map(|(dot, _)| &host[dot + 1..]);
            let domains = parents.take(8).filter(|parent| parent.contains('.'));
            domains.for_each(|domain| keys.raise(&key::address(domain), HOST_IMPACT - 2));
            keys.raise(&key::address(host), HOST_IMPACT);
        }
        keys
    }

    /// With its facets' values.
    pub(super) fn record(&self) -> (Record, [&str; Facet::ALL.len()]) {
        let (verified, is_category_inferred) =
            (self.verified_domain.is_some(), Facet::value(&self.category).is_empty());
        let facets = Facet::ALL.map(|facet| match facet {
            Facet::Executor => self.executor,
            Facet::Auth => self.auth,
            Facet::Mode => self.mode,
            Facet::Category if is_category_inferred => category::infer(&self.name, &self.summary)
                .map_or(category::NO_CATEGORY, |(_, name)| name),
            Facet::Category => &self.category,
            Facet::Probe => self.probe.map_or("", Into::into),
            Facet::Verified if verified => "true",
            Facet::Verified => "",
        });
        let endpoint = match self.probe.map(ProbeOutcome::is_alive) {
            Some(true) => 1.05,
            Some(false) => 0.8,
            None => 1.0,
        };
        let name: Vec<String> = words::words(&self.name).take(NAME_WORDS).collect();
        let record = Record {
            id: self.id.clone(),
            name: name.join(" ").into(),
            facets: Default::default(),
            is_category_inferred,
            has_icon: self.has_icon,
            looks: key::looks(&self.name),
            domain: key::domain(&self.url),
            url: key::url(&self.url),
            claim: self.claim,
            text: TextKey::of(&self.name, &self.summary),
            deprecated: self.deprecated,
            boost: if verified { 1.15 * endpoint } else { endpoint },
            first_seen: self.first_seen,
            updated: self.updated,
            fingerprint: self.fingerprint,
        };
        (record, facets)
    }
}

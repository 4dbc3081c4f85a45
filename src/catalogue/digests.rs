//! What a version is compared by, worked out once so that comparing costs almost nothing.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{hosts::Hosts, references::references};
use crate::{
    lint::Checked,
    seed::{Attributes, Block, DocId, Document, Value, Version},
    template::{
        Mode, Param, Role, RoleName, Service, Template, UrlPattern, Yank, is_tool, one_line,
        service_url, tools, yanks,
    },
    text::punycode,
};

const MAX_SHOWN_CHARS: usize = 300;
/// Past this many, a template's other references are compared as one.
const MAX_REFERENCES: usize = 128;
/// Past this much of their text, the rest are still compared, but not named. Each release keeps its
/// own, and a small Change can make a release.
const MAX_REFERENCE_BYTES: usize = 4 << 10;

/// Half a SHA-256 hash: a publisher must not be able to make two texts compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Digest(u64, u64);

impl Digest {
    fn of(value: &impl Serialize) -> Self {
        let hash = Sha256::digest(serde_json::to_vec(value).unwrap_or_default());
        let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|index| hash[at + index]));
        Self(word(0), word(8))
    }
}

/// Compared by the unmasked text's digest, and shown masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Field {
    pub digest: Digest,
    pub shown: Option<Arc<str>>,
}

impl Field {
    fn new(compared: &impl Serialize, shown: Option<&str>) -> Self {
        Self {
            digest: Digest::of(compared),
            shown: shown.map(|text| one_line(text, MAX_SHOWN_CHARS).into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ParamDigests {
    pub name: Field,
    pub details: Digest,
    /// Its default and choices, if it has any and is outside the origin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub presets: Option<Box<Field>>,
}

/// Small, and free of secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digests {
    pub(super) terms: Arc<Terms>,
    pub(super) code: Digest,
    pub(super) guide: Digest,
    pub(super) details: Digest,
    /// The author's word on what this release changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<Arc<str>>,
}

/// The digests that a change can name, which most releases leave as they were.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) hosts: Hosts,
    pub(super) origin: Field,
    /// The defaults and choices of the params inside the origin.
    pub(super) origin_presets: Field,
    /// Compared by what follows the origin.
    pub(super) url: Field,
    pub(super) executor: Field,
    pub(super) auth: Field,
    pub(super) mode: Mode,
    pub(super) name: Field,
    pub(super) deprecated: Field,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) replaced_by: Option<Box<DocId>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub(super) yanks: Box<[Yank]>,
    /// Sorted by the name's digest.
    pub(super) params: Box<[ParamDigests]>,
    /// Sorted by digest.
    pub(super) references: Box<[Field]>,
}

impl Terms {
    /// What it shows, but for its params' presets.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut Arc<str>> {
        let Self { origin, origin_presets, url, executor, auth, name, deprecated, .. } = self;
        let fields = [origin, origin_presets, url, executor, auth, name, deprecated].into_iter();
        let params = self.params.iter_mut().map(|param| &mut param.name);
        fields.chain(params).chain(self.references.iter_mut()).filter_map(|it| it.shown.as_mut())
    }
}

impl Digests {
    /// The template's name and service URL, as they are shown.
    pub fn name_and_url(&self) -> [&str; 2] {
        [&self.terms.name, &self.terms.url].map(|field| field.shown.as_deref().unwrap_or_default())
    }

    /// Whether both name the same service URL.
    pub(super) fn has_url_of(&self, other: &Self) -> bool {
        let url = |digests: &Self| (digests.terms.origin.digest, digests.terms.url.digest);
        url(self) == url(other)
    }

    pub fn of(unmasked: &Document, checked: &Checked) -> Self {
        let (own, shown) = (Template::read(unmasked), &checked.template);
        let url = service_url(unmasked).map(UrlPattern::new);
        let shown_url = service_url(&checked.shown).map(UrlPattern::new);
        let attribute =
            |key: &str| Field::new(&unmasked.metadata.get(key), checked.shown.text(key));
        let service = shown.service.as_ref();
        let roles = own.roles.iter().map(|role| {
            // A change of the first token's prefix is a detail.
            let prefix = role.prefix.as_ref().filter(|_| role.name == RoleName::ExtraToken);
            (role.name, role.header.as_deref().map(str::to_ascii_lowercase), prefix)
        });
        let headers = own.service.iter().flat_map(|service| &service.headers);
        let headers =
            BTreeMap::from_iter(headers.map(|(name, value)| (name.to_ascii_lowercase(), value)));
        let terms = Terms {
            hosts: Hosts::of(&own),
            origin: Field::new(
                &url.as_ref().map(UrlPattern::origin),
                service.map(|service| &*service.origin),
            ),
            origin_presets: Field::new(
                &presets(&own, url.as_ref()),
                Some(&presets_in_words(shown, shown_url.as_ref())),
            ),
            url: Field::new(
                &(url.as_ref().map(|url| &url.text[url.origin_end..]), headers),
                service.map(url_in_words).as_deref(),
            ),
            executor: attribute("executor"),
            auth: Field::new(
                &(unmasked.metadata.get("auth"), Vec::from_iter(roles)),
                auth_in_words(shown).as_deref(),
            ),
            mode: own.mode,
            name: Field::new(&unmasked.metadata.get("name"), Some(&shown.name)),
            deprecated: Field::new(&own.deprecated, shown.deprecated.as_deref()),
            replaced_by: shown.replaced_by.clone().map(Box::new),
            yanks: yanks(&checked.shown).into(),
            params: params(&own, shown, url.as_ref()).into(),
            references: reference_digests(checked).into(),
        };
        Self {
            terms: terms.into(),
            code: Digest::of(&tools(unmasked).map(|tool| &tool.text).collect::<Vec<_>>()),
            guide: guide(unmasked),
            details: details(unmasked, &own),
            notes: shown.notes.as_deref().map(Arc::from),
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.terms.name.shown.as_deref()
    }

    pub(super) fn yank_reason(&self, version: &Version) -> Option<&str> {
        self.terms.yanks.iter().find(|yank| yank.version == *version).map(|yank| &*yank.reason)
    }

    pub fn replaced_by(&self) -> Option<&DocId> {
        self.terms.replaced_by.as_deref()
    }

    /// The author's message, if the version is deprecated.
    pub fn deprecated(&self) -> Option<&str> {
        self.terms.deprecated.shown.as_deref()
    }
}

fn in_origin(url: Option<&UrlPattern>) -> impl Fn(&str) -> bool {
    let names =
        url.iter().flat_map(|url| url.in_origin()).map(|placeholder| placeholder.name.to_owned());
    let names: std::collections::HashSet<String> = names.collect();
    move |name| names.contains(name)
}

/// The values that a template suggests for one param.
#[derive(Serialize)]
struct Presets<'a> {
    name: &'a str,
    default: Option<&'a str>,
    /// Sorted, since their order makes no difference.
    choices: Vec<&'a str>,
}

impl<'a> Presets<'a> {
    fn of(param: &'a Param) -> Option<Self> {
        let mut choices: Vec<&str> = param.choices.iter().map(String::as_str).collect();
        choices.sort_unstable();
        let (name, default) = (&*param.name, param.default.as_deref());
        (default.is_some() || !choices.is_empty()).then_some(Self { name, default, choices })
    }

    /// `spell` writes one value.
    fn in_words(&self, spell: fn(&str) -> Cow<'_, str>) -> String {
        let (name, choices) = (self.name, Vec::from_iter(self.choices.iter().map(|it| spell(it))));
        let default = self.default.map(|default| format!("{name} defaults to {}", spell(default)));
        let choices =
            (!choices.is_empty()).then(|| format!("{name} is one of {}", choices.join(", ")));
        Vec::from_iter(default.into_iter().chain(choices)).join("; ")
    }
}

fn presets<'a>(template: &'a Template, url: Option<&UrlPattern>) -> Vec<Presets<'a>> {
    let in_origin = in_origin(url);
    template.params.iter().filter(|param| in_origin(&param.name)).filter_map(Presets::of).collect()
}

/// A value that is a host, a part of one or a whole URL, with the host in punycode.
fn as_host(value: &str) -> Cow<'_, str> {
    if value.contains("://") { UrlPattern::new(value).display().into() } else { punycode(value) }
}

fn presets_in_words(template: &Template, url: Option<&UrlPattern>) -> String {
    let notes = Vec::from_iter(presets(template, url).iter().map(|it| it.in_words(as_host)));
    let origin = url.map(UrlPattern::origin).unwrap_or_default();
    if notes.is_empty() { origin } else { format!("{origin} ({})", notes.join("; ")) }
}

fn url_in_words(Service { url, headers, .. }: &Service) -> String {
    headers.iter().fold(url.clone(), |text, (name, value)| format!("{text} with {name}: {value}"))
}

fn auth_in_words(template: &Template) -> Option<String> {
    let auth = template.auth?;
    let in_words = |role: &Role| match &role.header {
        Some(header) => format!("{} in {header}", role.name),
        None => role.name.to_string(),
    };
    let roles = template.roles.iter().filter(|role| role.name != RoleName::Oauth);
    Some(match Vec::from_iter(roles.map(in_words)).join(", ") {
        roles if roles.is_empty() => auth.to_string(),
        roles => format!("{auth} ({roles})"),
    })
}

fn params(own: &Template, shown: &Template, url: Option<&UrlPattern>) -> Vec<ParamDigests> {
    let in_origin = in_origin(url);
    let masked: HashMap<&str, &Param> = shown.params.iter().map(|it| (&*it.name, it)).collect();
    let digests = own.params.iter().map(|param| {
        let masked = masked.get(&*param.name).copied();
        let presets = Presets::of(param).filter(|_| !in_origin(&param.name)).map(|presets| {
            let words = masked.and_then(Presets::of).map(|it| it.in_words(|text| text.into()));
            Field::new(&presets, words.as_deref()).into()
        });
        ParamDigests {
            name: Field::new(&param.name, Some(masked.map_or("****", |param| &param.name))),
            details: Digest::of(&param.description),
            presets,
        }
    });
    let mut digests: Vec<_> = digests.collect();
    digests.sort_by_key(|param| param.name.digest);
    digests
}

/// Block ids make no difference, and a tool's text is compared as code.
fn guide(document: &Document) -> Digest {
    fn attributes(block: &Block) -> Vec<(&String, &Value)> {
        let is_default =
            |key: &str, value: &Value| key == "childrenType" && value.as_text() == Some("Group");
        block
            .attributes
            .iter()
            .filter(|(key, value)| *key != "columnId" && !is_default(key, value))
            .collect()
    }
    let blocks = document.blocks().filter(|block| !is_tool(document, block)).map(|block| {
        let children = block.children.iter().filter(|child| !is_tool(document, child)).count();
        (&block.kind, &block.text, &block.link, attributes(block), &block.annotations, children)
    });
    Digest::of(&blocks.collect::<Vec<_>>())
}

fn reference_digests(checked: &Checked) -> Vec<Field> {
    let all = Vec::from_iter(references(checked));
    let (listed, others) = all.split_at(all.len().min(MAX_REFERENCES));
    let fields = listed.iter().scan(0, |bytes, text| {
        *bytes += text.len().min(MAX_SHOWN_CHARS);
        Some(Field::new(
            text,
            Some(if *bytes > MAX_REFERENCE_BYTES { "another address" } else { text }),
        ))
    });
    let mut digests: Vec<Field> = fields.collect();
    digests.extend((!others.is_empty()).then(|| Field::new(&others, Some("other addresses"))));
    digests.sort_by_key(|field| field.digest);
    digests
}

/// Every attribute that no other field covers.
fn details(document: &Document, template: &Template) -> Digest {
    const COVERED: [&str; 8] =
        ["name", "executor", "service", "auth", "mode", "params", "secrets", "deprecated"];
    let others = |map: &'_ Attributes, covered: &[&str]| -> Attributes {
        let entries = map.iter().filter(|(key, _)| !covered.contains(&key.as_str()));
        entries.map(|(key, value)| (key.clone(), value.clone())).collect()
    };
    let service = document
        .metadata
        .get("service")
        .and_then(Value::as_map)
        .map(|map| others(map, &["url", "headers"]));
    let role = template.roles.first();
    let description =
        Vec::from_iter(template.roles.iter().filter_map(|role| role.description.as_ref()));
    let prefix = role.and_then(|role| role.prefix.as_ref()).filter(|prefix| *prefix != "Bearer");
    let lacks_prefix = role.is_some_and(|role| {
        role.prefix.is_none()
            && role
                .header
                .as_ref()
                .is_some_and(|header| header.eq_ignore_ascii_case("authorization"))
    });
    Digest::of(&(
        others(&document.metadata, &COVERED),
        service.unwrap_or_default(),
        description,
        prefix,
        lacks_prefix,
    ))
}

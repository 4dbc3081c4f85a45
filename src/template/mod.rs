//! The Connector template, read from a document. Reading never fails, so that a version with
//! mistakes still has a page. Finding those mistakes is the linter's job.

mod guide;
pub(crate) mod limits;
mod manifest;
mod role;
mod starters;
mod url_pattern;
mod words;

use std::collections::{BTreeMap, HashMap};

pub use guide::{CodeTool, code_tools, guide_text, tools};
pub(crate) use guide::{is_code_in, is_tool};
pub use manifest::Manifest;
pub(crate) use manifest::install_url;
pub use role::Role;
use serde::{Deserialize, Serialize};
pub use starters::{Starter, starters};
pub use url_pattern::is_sse_endpoint;
pub(crate) use url_pattern::{Placeholder, UrlPattern, is_param_name, placeholders_in};
pub use words::{Auth, Executor, Mode, ParamKind, RoleName};

use self::limits::{
    MAX_HEADERS_BYTES, MAX_NAME_CHARS, MAX_PARAMS, MAX_PARAMS_BYTES, MAX_URL_BYTES, MAX_YANKS, cut,
    text_bytes,
};
use crate::{
    seed::{Attributes, DocId, DocUrl, Document, Value, Version},
    text::punycode_urls,
};

/// A listing shows no more of a summary.
const MAX_SUMMARY_CHARS: usize = 500;
const MAX_TAGS: usize = 32;

/// The param for the id of a pre-registered OAuth client, which is in no URL.
pub(crate) const CLIENT_ID: &str = "clientId";

/// The attribute that holds a document's type, and then its earlier name, which signed documents keep.
pub const SCHEMA_KEYS: [&str; 2] = ["attributesSchema", "schema"];
/// The two names of the attribute that gives a type to children that have none.
pub const CHILD_SCHEMA_KEYS: [&str; 2] = ["childAttributesSchema", "childrenSchema"];

/// A template's keys, as far as they can be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Template {
    /// Empty if the document has none.
    pub name: String,
    /// The `summary` attribute, or else the guide's first sentence.
    pub summary: String,
    /// What runs it.
    pub executor: Option<Executor>,
    /// How the installer signs in.
    pub auth: Option<Auth>,
    /// Whether the agent may write.
    pub mode: Mode,
    /// Where the service is.
    pub service: Option<Service>,
    /// The values to ask for, in the order of the URL.
    pub params: Vec<Param>,
    /// The credentials to ask for.
    pub roles: Vec<Role>,
    /// Where it is listed.
    pub category: Option<String>,
    /// Words to find it by.
    pub tags: Vec<String>,
    /// Always an https URL.
    pub homepage: Option<String>,
    /// The author's message, if it is deprecated.
    pub deprecated: Option<String>,
    /// The template to use instead.
    #[serde(default)]
    pub replaced_by: Option<DocId>,
    /// What this release changed.
    #[serde(default)]
    pub notes: Option<String>,
    /// Where its source is. Always an https URL.
    #[serde(default)]
    pub repository: Option<String>,
    /// An SPDX expression.
    #[serde(default)]
    pub license: Option<String>,
    /// The registry entry that it was copied from. Its publisher is then not the service's vendor.
    #[serde(default)]
    pub mirrored_from: Option<String>,
    /// The document's type.
    pub schema: Option<String>,
}

/// Where requests go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Service {
    /// As written, with its `{param}` placeholders, but with the host in punycode.
    pub url: String,
    /// What a credential is bound to.
    pub origin: String,
    /// For display, such as `api.example.com`, `{org}.example.com` or `{mcpUrl}`.
    pub host: String,
    /// Whether the installer, not the author, says who owns the host.
    pub installer_chooses_host: bool,
    /// Headers that are no secret, with their `{param}` placeholders.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}

/// A value that the installer fills in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Param {
    /// As in its `{placeholder}`.
    pub name: String,
    /// What to enter.
    pub description: String,
    /// What it may hold.
    pub kind: ParamKind,
    /// The value if none is entered.
    pub default: Option<String>,
    /// If there are any, the only values allowed.
    pub choices: Vec<String>,
}

/// A version that its author has taken back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Yank {
    pub version: Version,
    pub reason: String,
}

pub fn is_template(document: &Document) -> bool {
    document.metadata.get("executor").is_some_and(|value| *value != Value::Null)
}

/// The document's own type.
pub fn schema_of(document: &Document) -> Option<&str> {
    SCHEMA_KEYS.iter().find_map(|key| text(&document.metadata, key))
}

/// The type of the document's direct children that name none.
pub fn child_schema_of(document: &Document) -> Option<&str> {
    CHILD_SCHEMA_KEYS.iter().find_map(|key| text(&document.metadata, key))
}

impl Template {
    /// Reads the keys as they are, and masks nothing.
    pub fn read(document: &Document) -> Self {
        let metadata = &document.metadata;
        let url = service_url(document).filter(|url| url.len() <= MAX_URL_BYTES);
        let url = url.map(UrlPattern::new);
        let executor = text(metadata, "executor").and_then(|word| word.parse().ok());
        let auth = text(metadata, "auth").and_then(|word| word.parse().ok());
        let role = executor.zip(auth).and_then(|(executor, auth)| RoleName::of(executor, auth));
        let name = metadata.get("name").and_then(scalar).unwrap_or_default();
        let summary = text(metadata, "summary").or_else(|| guide::first_sentence(document));
        let line = |key, max_chars| text(metadata, key).map(|text| one_line(text, max_chars));
        let address = |key| {
            let url =
                text(metadata, key).filter(|url| url.len() <= MAX_URL_BYTES && is_https_url(url));
            url.map(|url| punycode_urls(url).into())
        };
        Self {
            name: one_line(&name, MAX_NAME_CHARS),
            summary: one_line(summary.unwrap_or_default(), MAX_SUMMARY_CHARS),
            executor,
            auth,
            mode: text(metadata, "mode").and_then(|word| word.parse().ok()).unwrap_or_default(),
            params: params(metadata, url.as_ref()),
            service: url.as_ref().map(|url| Service::new(url, service_headers(document))),
            roles: role.map_or_default(|implied| Role::all(implied, metadata.get("secrets"))),
            category: line("category", MAX_NAME_CHARS),
            tags: metadata.get("tags").map(tags).unwrap_or_default(),
            homepage: address("homepage"),
            repository: address("repository"),
            license: line("license", MAX_NAME_CHARS),
            mirrored_from: line("mirroredFrom", MAX_SUMMARY_CHARS),
            notes: line("notes", MAX_SUMMARY_CHARS),
            replaced_by: text(metadata, "replacedBy")
                .and_then(|url| url.parse::<DocUrl>().ok())
                .map(|url| url.id),
            deprecated: line("deprecated", MAX_SUMMARY_CHARS),
            schema: schema_of(document).map(|url| cut(url, MAX_URL_BYTES)),
        }
    }

    /// The service's host, for display.
    pub fn host(&self) -> Option<&str> {
        self.service.as_ref().map(|service| service.host.as_str())
    }
}

impl Service {
    fn new(url: &UrlPattern, headers: Option<&Value>) -> Self {
        let headers =
            headers.filter(|it| text_bytes(it) <= MAX_HEADERS_BYTES).and_then(Value::as_map);
        let header = |(name, value): (&String, _)| Some((name.clone(), scalar(value)?));
        Self {
            headers: headers.into_iter().flatten().filter_map(header).collect(),
            url: url.display(),
            origin: url.origin(),
            host: url.display_host(),
            installer_chooses_host: url.installer_chooses_host(),
        }
    }

    /// Whether a header has a placeholder for this param.
    pub(crate) fn has_in_header(&self, param: &str) -> bool {
        self.headers.values().any(|value| value.contains(&format!("{{{param}}}")))
    }
}

pub(crate) fn yanks(document: &Document) -> Vec<Yank> {
    let yank = |(_, item): (_, &Value)| {
        let (version, reason) = (text(item.as_map()?, "version")?, text(item.as_map()?, "reason")?);
        Some(Yank {
            version: version.trim().parse().ok()?,
            reason: one_line(reason, MAX_NAME_CHARS),
        })
    };
    let items = document.metadata.get("yanked").and_then(list).into_iter().flatten();
    items.take(MAX_YANKS).filter_map(yank).collect()
}

pub(crate) fn service_url(document: &Document) -> Option<&str> {
    let url = document.metadata.get("service")?.as_map()?.get("url")?.as_text();
    url.filter(|url| !url.trim().is_empty())
}

pub(crate) fn service_headers(document: &Document) -> Option<&Value> {
    document.metadata.get("service")?.as_map()?.get("headers")
}

pub(crate) fn is_https_url(text: &str) -> bool {
    text.starts_with("https://")
        && !text.contains(char::is_whitespace)
        && url::Url::parse(text).is_ok()
}

/// A list's items with their keys, in order. Seed writes a list as a map from `"0"`, `"1"`, ….
/// The items of a true list have empty keys.
pub(crate) fn list(value: &Value) -> Option<Vec<(&str, &Value)>> {
    match value {
        Value::List(items) => Some(items.iter().map(|item| ("", item)).collect()),
        Value::Map(map) if map.keys().all(|key| key.parse::<usize>().is_ok()) => {
            let mut items: Vec<_> = map.iter().map(|(key, item)| (key.as_str(), item)).collect();
            items.sort_by_key(|(key, _)| (key.len(), *key));
            Some(items)
        }
        _ => None,
    }
}

/// Text, or a whole number or boolean as text: a port's default is usually left unquoted.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// Of a param or a role, in the short form or the long.
pub(crate) fn description(entry: &Value) -> Option<&str> {
    let value = entry.as_map().map_or(Some(entry), |map| map.get("description"));
    value?.as_text().map(str::trim).filter(|text| !text.is_empty())
}

/// Cuts text to a length for display, on one line.
pub(crate) fn one_line(text: &str, max_chars: usize) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max_chars).collect();
    line.extend(chars.next().map(|_| '…'));
    line
}

fn text<'a>(map: &'a Attributes, key: &str) -> Option<&'a str> {
    map.get(key)?.as_text().filter(|text| !text.trim().is_empty())
}

fn scalars(value: &Value) -> Vec<String> {
    list(value).into_iter().flatten().filter_map(|(_, item)| scalar(item)).collect()
}

fn tags(value: &Value) -> Vec<String> {
    let (listed, in_text) = (scalars(value), value.as_text().unwrap_or_default().split(','));
    (listed.iter().map(String::as_str).chain(in_text))
        .map(|tag| one_line(tag, MAX_NAME_CHARS))
        .filter(|tag| !tag.is_empty())
        .take(MAX_TAGS)
        .collect()
}

/// In the order of the URL, which is the order an installer expects. Seed keeps no key order.
fn params(metadata: &Attributes, url: Option<&UrlPattern>) -> Vec<Param> {
    // Reversed, so that a name's first and strictest place wins.
    let placeholders = url.iter().flat_map(|url| url.placeholders.iter().rev());
    let places: HashMap<&str, &Placeholder> =
        placeholders.map(|place| (place.name, place)).collect();
    let entries =
        metadata.get("params").filter(|params| list(params).is_none()).and_then(Value::as_map);
    let param = |(name, entry): (&String, &Value)| {
        let detail = |key| entry.as_map()?.get(key);
        let place = url.zip(places.get(name.as_str()));
        let shown = |value: String| match place {
            Some((url, place)) => url.display_value(place, &value),
            None => value,
        };
        Param {
            name: name.clone(),
            description: description(entry).unwrap_or_default().to_owned(),
            kind: places.get(name.as_str()).map_or(ParamKind::Text, |place| place.kind),
            default: detail("default").and_then(scalar).map(shown),
            choices: detail("choices").into_iter().flat_map(scalars).map(shown).collect(),
        }
    };
    let mut bytes = 0;
    let within_limits =
        entries.into_iter().flatten().take(MAX_PARAMS).take_while(|(name, entry)| {
            bytes += name.len() + text_bytes(entry);
            bytes <= MAX_PARAMS_BYTES
        });
    let mut params: Vec<Param> = within_limits.map(param).collect();
    params.sort_by_cached_key(|param| {
        places.get(param.name.as_str()).map_or(usize::MAX, |place| place.range.start)
    });
    params
}

//! What an operator calls the marketplace, from `--site FILE`.

use std::{
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
    str::FromStr,
};

use bytes::Bytes;
use serde::{Deserialize, Deserializer, de::Error as _};
use toml::Spanned;
use url::Url;

use super::accent::Accent;
use crate::{
    seed::{DocId, DocUrl, Principal},
    text::{percent_encoded, visible},
};

const MAX_LOGO_BYTES: usize = 1 << 20;
const LOGO_TYPES: [(&str, &str); 5] = [
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("webp", "image/webp"),
];

#[derive(Clone, Default)]
pub struct Site {
    name: Option<String>,
    pub(super) description: Option<String>,
    /// With its media type.
    pub(super) logo: Option<(&'static str, Bytes)>,
    pub(super) accent: Option<Accent>,
    pub(super) links: Vec<(String, Url)>,
    pub(super) contact: Option<Url>,
    pub(crate) featured: Vec<DocId>,
    pub(crate) trusted: Vec<Principal>,
}

#[derive(Debug, thiserror::Error)]
pub enum SiteError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{}, line {line}: {remedy}\n  {text}", path.display())]
    Wrong { path: PathBuf, line: usize, text: String, remedy: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: Option<Parsed<Line<60>>>,
    description: Option<Parsed<Line<300>>>,
    logo: Option<Spanned<PathBuf>>,
    accent: Option<Parsed<Accent>>,
    #[serde(default)]
    links: Vec<FooterLink>,
    contact: Option<Parsed<Address>>,
    #[serde(default)]
    featured: Vec<Parsed<DocUrl>>,
    #[serde(default)]
    trusted: Vec<Parsed<Principal>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FooterLink {
    label: Parsed<Line<60>>,
    url: Parsed<Address>,
}

/// Read from a string, so that a mistake in it is reported at its line.
struct Parsed<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.trim().parse().map(Self).map_err(D::Error::custom)
    }
}

struct Line<const MAX_CHARS: usize>(String);

impl<const MAX_CHARS: usize> FromStr for Line<MAX_CHARS> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        let fits = (1..=MAX_CHARS).contains(&text.chars().count());
        fits.then_some(Self(text)).ok_or_else(|| format!("write 1 to {MAX_CHARS} characters"))
    }
}

/// Where a link may lead.
struct Address(Url);

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_email = text.contains('@') && !text.contains([':', '/', ' ']);
        let url = Url::parse(&if is_email { format!("mailto:{text}") } else { text.to_owned() });
        let url = url.ok().filter(|url| matches!(url.scheme(), "https" | "http" | "mailto"));
        url.map(Self).ok_or("write an email address, or a URL that starts with https://")
    }
}

impl Site {
    pub fn read(path: &Path) -> Result<Self, SiteError> {
        let text =
            fs::read_to_string(path).map_err(|error| SiteError::Unreadable(path.into(), error))?;
        Self::parse(&text, path)
    }

    /// A logo's path is relative to the folder of `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, SiteError> {
        let wrong = |at: usize, remedy: &str| {
            let line = text.bytes().take(at).filter(|byte| *byte == b'\n').count();
            let text = visible(text.lines().nth(line).unwrap_or_default());
            SiteError::Wrong { path: path.into(), line: line + 1, text, remedy: remedy.to_owned() }
        };
        let file: File = toml::from_str(text)
            .map_err(|error| wrong(error.span().unwrap_or_default().start, error.message()))?;
        let logo = file.logo.map(|logo| {
            read_logo(&path.with_file_name("").join(logo.get_ref()))
                .map_err(|remedy| wrong(logo.span().start, &remedy))
        });
        Ok(Self {
            name: file.name.map(|name| name.0.0),
            description: file.description.map(|description| description.0.0),
            logo: logo.transpose()?,
            accent: file.accent.map(|accent| accent.0),
            links: file.links.into_iter().map(|link| (link.label.0.0, link.url.0.0)).collect(),
            contact: file.contact.map(|contact| contact.0.0),
            featured: file.featured.into_iter().map(|url| url.0.id).collect(),
            trusted: file.trusted.into_iter().map(|space| space.0).collect(),
        })
    }

    pub(super) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("Seedrack")
    }

    /// A link to the contact, with `subject` filled in.
    pub(super) fn report_link(&self, subject: &str) -> Option<String> {
        let (mut url, subject) = (self.contact.clone()?, percent_encoded(subject));
        let own = match url.scheme() {
            "mailto" => format!("subject=Report&body={subject}"),
            _ => format!("pin={subject}"),
        };
        let query = url.query().map_or_else(|| own.clone(), |query| format!("{query}&{own}"));
        url.set_query(Some(&query));
        Some(url.into())
    }
}

/// A file, since a visitor's browser contacts no other host.
fn read_logo(path: &Path) -> Result<(&'static str, Bytes), String> {
    let extension = path.extension().unwrap_or_default();
    let known = LOGO_TYPES.iter().find(|(own, _)| extension.eq_ignore_ascii_case(own));
    let (_, media_type) = known.ok_or("name an SVG, PNG, JPEG or WebP file")?;
    let bytes = fs::read(path).map_err(|error| {
        format!("name a file, relative to this one; {} gives: {error}", path.display())
    })?;
    let fits = bytes.len() <= MAX_LOGO_BYTES;
    fits.then(|| (*media_type, bytes.into()))
        .ok_or_else(|| "use a logo of at most 1 MiB".to_owned())
}

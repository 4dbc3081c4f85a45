//! Where a document lives: `hm://<space>/<path>`, and the URLs that name it.

use std::{fmt, str::FromStr, sync::Arc};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{Principal, PrincipalError, Version, VersionError, text_form::text_form};

const MAX_PATH_BYTES: usize = 1024;

const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("expected hm://<space>/<path>")]
    NotAnId,
    #[error("expected hm://<space>/<path> or https://<host>/hm/<space>/<path>")]
    NotAUrl,
    #[error("the space is {0}")]
    Space(#[from] PrincipalError),
    #[error("a path {0}")]
    Path(&'static str),
    #[error(transparent)]
    Version(#[from] VersionError),
}

/// A path that means the same to Seed and in a URL. Empty for a space's home document.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocPath(Arc<str>);

impl DocPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_home(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.into()))
    }

    /// Whether `other` is this path or lies below it.
    pub fn covers(&self, other: &Self) -> bool {
        let rest = other.0.strip_prefix(&*self.0);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl FromStr for DocPath {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let forbidden = |c: char| c.is_control() || "'\"\\?#%".contains(c);
        let mut segments = text.split('/');
        let fault = if text.len() > MAX_PATH_BYTES {
            "has at most 1,024 bytes"
        } else if segments.next() != Some("") {
            "starts with `/`"
        } else if text.contains(forbidden) {
            "holds no quote, backslash, `?`, `#`, `%` or control character"
        } else if segments.any(|segment| matches!(segment, "" | "." | "..")) {
            "has no empty, `.` or `..` segment, and no `/` at its end"
        } else if text.contains("/:") {
            "has no segment that starts with `:`, which selects a view"
        } else {
            return Ok(Self(text.into()));
        };
        Err(AddressError::Path(fault))
    }
}

impl fmt::Display for DocPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

text_form!(DocPath, "/connectors/crm");

/// A document's address with no version. Its text form is `hm://<space><path>`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocId {
    pub space: Principal,
    pub path: DocPath,
}

impl DocId {
    pub fn home(space: Principal) -> Self {
        let path = DocPath::default();
        Self { space, path }
    }

    /// `hm://<space><path>?v=<version>`
    pub fn pinned(&self, version: &Version) -> String {
        format!("{self}?v={version}")
    }

    /// `/hm/<space><path>`, percent-encoded: the page on a Seed gateway and on a Seedrack.
    pub fn web_path(&self) -> String {
        let path = utf8_percent_encode(self.path.as_str(), ENCODED_IN_PATHS);
        format!("/hm/{}{path}", self.space)
    }

    fn from_space_and_path(text: &str) -> Result<Self, AddressError> {
        let (space, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        Ok(Self { space: space.parse()?, path: path.parse()? })
    }
}

impl FromStr for DocId {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::from_space_and_path(text.strip_prefix("hm://").ok_or(AddressError::NotAnId)?)
    }
}

impl fmt::Display for DocId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hm://{}{}", self.space, self.path)
    }
}

text_form!(DocId, "hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/connectors/crm");

/// A link as people paste it: `hm://…` or `https://<any host>/hm/…`, perhaps with `?v=`, a
/// `#block`, a trailing slash or a `/:view`. Its host is dropped.
#[derive(Clone, PartialEq, Eq)]
pub struct DocUrl {
    pub id: DocId,
    /// `None` for the latest, which `&l` also asks for.
    pub version: Option<Version>,
}

impl FromStr for DocUrl {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let text = text.trim();
        let text = text.split_once('#').map_or(text, |(before, _)| before);
        let (location, query) = text.split_once('?').unwrap_or((text, ""));
        let address = match location.split_once("://") {
            Some(("hm", address)) => Some(address),
            Some(("http" | "https", rest)) => rest.split_once("/hm/").map(|(_, address)| address),
            _ => location.strip_prefix("/hm/"),
        };
        let address = percent_decode_str(address.ok_or(AddressError::NotAUrl)?).decode_utf8_lossy();
        let address = address.split_once("/:").map_or(&*address, |(path, _)| path);
        let parameter = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs.find_map(|(key, value)| (key == name).then_some(value))
        };
        let pin = parameter("v").filter(|_| parameter("l").is_none());
        Ok(Self {
            id: DocId::from_space_and_path(address.trim_end_matches('/'))?,
            version: pin.map(|version| version.parse()).transpose()?,
        })
    }
}

impl fmt::Display for DocUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => f.write_str(&self.id.pinned(version)),
            None => self.id.fmt(f),
        }
    }
}

text_form!(DocUrl, "hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/connectors/crm");

#[cfg(test)]
mod tests {
    use super::DocPath;

    /// Found by fuzzing: the URL of such a path reads back as another document's view.
    #[test]
    fn no_segment_of_a_path_starts_with_a_colon() {
        assert!("/a/:versions".parse::<DocPath>().is_err());
        assert!("/a:b".parse::<DocPath>().is_ok());
    }
}

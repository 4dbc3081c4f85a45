//! A gateway's address.

use std::{fmt, str::FromStr};

use url::Url;

use crate::catalogue::GatewayName;

/// Displays without any user name or password, so that it is safe in logs and on pages.
#[derive(Clone, PartialEq, Eq)]
pub struct GatewayUrl(Url);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected an http:// or https:// URL with no query, such as https://hyper.media")]
pub struct GatewayUrlError;

impl GatewayUrl {
    pub const DEFAULT: &str = "https://hyper.media";

    pub fn name(&self) -> GatewayName {
        GatewayName(self.to_string().into())
    }

    pub(super) fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{path}", self.prefix()));
        url
    }

    fn prefix(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }
}

impl FromStr for GatewayUrl {
    type Err = GatewayUrlError;

    fn from_str(text: &str) -> Result<Self, GatewayUrlError> {
        let url = Url::parse(text).map_err(|_| GatewayUrlError)?;
        let plain = matches!(url.scheme(), "http" | "https") && url.query().is_none();
        if plain { Ok(Self(url)) } else { Err(GatewayUrlError) }
    }
}

impl fmt::Display for GatewayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0.origin().ascii_serialization(), self.prefix())
    }
}

impl fmt::Debug for GatewayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

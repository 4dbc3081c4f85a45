//! The address under which visitors reach the site.

use std::{fmt, net::SocketAddr, str::FromStr};

use url::Url;

/// An origin, with no slash at its end.
#[derive(Clone, Debug)]
pub struct PublicUrl(String);

#[derive(Debug, thiserror::Error)]
#[error("expected a URL with no path, such as https://connectors.example.com")]
pub struct PublicUrlError;

impl FromStr for PublicUrl {
    type Err = PublicUrlError;

    fn from_str(text: &str) -> Result<Self, PublicUrlError> {
        let url = Url::parse(text).map_err(|_| PublicUrlError)?;
        let origin = url.origin().ascii_serialization();
        let is_origin =
            matches!(url.scheme(), "http" | "https") && url.as_str() == format!("{origin}/");
        if is_origin { Ok(Self(origin)) } else { Err(PublicUrlError) }
    }
}

impl From<SocketAddr> for PublicUrl {
    fn from(address: SocketAddr) -> Self {
        Self(match address.ip().is_unspecified() {
            true => format!("http://localhost:{}", address.port()),
            false => format!("http://{address}"),
        })
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

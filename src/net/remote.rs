//! Fetches and verifies the document that a URL names, with no store.

use std::str::FromStr;

use url::{Position, Url};

use super::{
    fetch::{FetchError, Refusal, fetch_document},
    gateway::{Gateway, GatewayError, GatewayUrl, GatewayUrlError, Options},
};
use crate::{
    catalogue::{Claim, Departure, Newest, Unverified},
    seed::{
        AddressError, DocId, DocUrl, Resolution, Timestamp, Version,
        proof::{ProofError, Proven},
    },
};

pub enum Link {
    /// With the gateway that a web URL is a page of.
    Document(DocUrl, Option<GatewayUrl>),
    /// A path and query in the space that the site says is its own.
    SitePage(GatewayUrl, String),
}

impl FromStr for Link {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let site_page = || {
            let url = Url::parse(text).ok()?;
            Some(Self::SitePage(
                url[..Position::BeforePath].parse().ok()?,
                url[Position::BeforePath..].to_owned(),
            ))
        };
        match text.parse() {
            Ok(url) => Ok(Self::Document(
                url,
                text.split_once("/hm/").and_then(|(host, _)| host.parse().ok()),
            )),
            Err(error @ AddressError::NotAUrl) => site_page().ok_or(error),
            Err(error) => Err(error),
        }
    }
}

/// Why a URL could not be checked at all.
#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error(transparent)]
    Client(#[from] GatewayError),
    #[error("{0} is no Seed site; pass the hm:// URL: {1}")]
    NoSite(Box<GatewayUrl>, GatewayError),
    #[error(transparent)]
    Gateway(#[from] GatewayUrlError),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("cannot fetch {0} from {1}: {2}")]
    Fetch(DocId, Box<GatewayUrl>, Box<FetchError>),
    #[error("{1} has no document at {0}")]
    NotFound(DocId, Box<GatewayUrl>),
}

/// Why a document that was checked is not verified.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error(transparent)]
    Corrupt(FetchError),
    #[error("{0}")]
    Gone(Departure),
    #[error("the newest version cannot be used: {0}")]
    Newest(Unverified),
    #[error("blob {}: {}", .0.cid, .0.reason)]
    Refused(Refusal),
    #[error(transparent)]
    Proof(#[from] ProofError),
}

/// A proven version, with what could not be proven beside it.
pub struct Verified {
    pub proven: Proven,
    pub gateway: GatewayUrl,
    pub newest: Version,
    pub unverified: Option<Unverified>,
    pub refusals: Vec<Refusal>,
}

impl Link {
    /// Checks the version that the link pins, or else the newest. With no `gateway`, it asks a web
    /// URL's own host, or else the default one.
    pub async fn verify(
        &self,
        gateway: Option<GatewayUrl>,
    ) -> Result<Result<Verified, Rejection>, RemoteError> {
        let (url, host) = match self {
            Self::Document(url, host) => (url.clone(), host.clone()),
            Self::SitePage(site, page) => {
                let config = Gateway::new(site.clone(), Options::default())?.site_config().await;
                let space =
                    config.map_err(|error| RemoteError::NoSite(site.clone().into(), error))?.space;
                (format!("hm://{space}{page}").parse()?, Some(site.clone()))
            }
        };
        verify(gateway.or(host).map_or_else(|| GatewayUrl::DEFAULT.parse(), Ok)?, url).await
    }
}

async fn verify(
    gateway: GatewayUrl,
    DocUrl { id, version }: DocUrl,
) -> Result<Result<Verified, Rejection>, RemoteError> {
    let client = Gateway::new(gateway.clone(), Options::default())?;
    let (fetched, claim) = match fetch_document(&client, &id, &[]).await {
        Ok(fetched) => fetched,
        Err(corrupt @ FetchError::Corrupt(_)) => return Ok(Err(Rejection::Corrupt(corrupt))),
        Err(error) => return Err(RemoteError::Fetch(id, gateway.into(), error.into())),
    };
    let (held, mut refusals, now) = (fetched.held, fetched.refusals, Timestamp::now());
    let resolution = Resolution::of(&id, &held.blobs);
    if let Some(departure) =
        Departure::of(Some(&Claim::from(&resolution.state)), &[(gateway.name(), claim)])
    {
        return Ok(Err(Rejection::Gone(departure)));
    }
    let (newest, unverified) = match Newest::of(&resolution, &held.blobs, &held.invalid, now) {
        Newest { release: Some(newest), unverified }
            if version.is_some() || unverified.is_none() =>
        {
            (newest.version, unverified)
        }
        Newest { unverified: Some(reason), .. } => return Ok(Err(Rejection::Newest(reason))),
        _ if refusals.is_empty() => return Err(RemoteError::NotFound(id, gateway.into())),
        _ => return Ok(Err(Rejection::Refused(refusals.swap_remove(0)))),
    };
    let proven = Proven::of(&id, version.as_ref().unwrap_or(&newest), &held.blobs, now);
    Ok(proven
        .map(|proven| Verified { proven, gateway, newest, unverified, refusals })
        .map_err(Into::into))
}

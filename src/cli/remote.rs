//! Fetches and verifies the document that a URL on the command line names.

use std::{fmt::Write, str::FromStr};

use anyhow::{Context, anyhow};
use url::{Position, Url};

use crate::{
    crawl::{Fetched, Shortfall, fetch_document},
    lint::visible,
    net::gateway::{Claim, Gateway, GatewayUrl, Options},
    seed::{
        AddressError, DocUrl, Resolution, Timestamp,
        proof::{ProofError, Proven},
    },
    template::install_url,
};

/// What was proven, with a note on what was not; or why nothing was.
pub(super) type Outcome = Result<(Proven, String), String>;

pub(super) enum Link {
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

impl Link {
    async fn resolve(&self) -> anyhow::Result<(DocUrl, Option<GatewayUrl>)> {
        match self {
            Self::Document(url, host) => Ok((url.clone(), host.clone())),
            Self::SitePage(site, page) => {
                let config = Gateway::new(site.clone(), Options::default())?.site_config().await;
                let space = config
                    .with_context(|| format!("{site} is no Seed site; pass the hm:// URL"))?
                    .space;
                Ok((format!("hm://{space}{page}").parse()?, Some(site.clone())))
            }
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Remote {
    /// Where to fetch a URL from [default: a web URL's own host, else https://hyper.media]
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true)]
    gateway: Option<GatewayUrl>,
}

impl Remote {
    /// Checks the version that the link pins, or else the newest. `Err` if that could not be done.
    pub(super) fn verify(&self, link: &Link) -> anyhow::Result<Outcome> {
        super::block_on(async {
            let (url, host) = link.resolve().await?;
            let gateway =
                self.gateway.clone().or(host).map_or_else(|| GatewayUrl::DEFAULT.parse(), Ok)?;
            from_gateway(gateway, url).await
        })
    }

    /// As [`Self::verify`], for a command that has no use for an unverified document.
    pub(super) fn replay(&self, link: &Link) -> anyhow::Result<Proven> {
        let (proven, _) =
            self.verify(link)?.map_err(|reason| anyhow!("not verified: {}", visible(&reason)))?;
        Ok(proven)
    }
}

async fn from_gateway(url: GatewayUrl, DocUrl { id, version }: DocUrl) -> anyhow::Result<Outcome> {
    let gateway = Gateway::new(url.clone(), Options::default())?;
    let Fetched { blobs, claim, refusals } = match fetch_document(&gateway, &id).await {
        Err(fault @ Shortfall::Corrupt(_)) => return Ok(Err(fault.to_string())),
        fetched => fetched.with_context(|| format!("cannot fetch {id} from {url}"))?,
    };
    let refused = refusals
        .iter()
        .map(|refusal| format!("Refused blob {}: {}.\n", refusal.cid, refusal.reason));
    let mut note: String = refused.take(5).collect();
    match claim {
        Claim::Deleted => return Ok(Err(format!("{url} says that {id} is deleted"))),
        Claim::Private => return Ok(Err(format!("{url} says that {id} is private"))),
        Claim::Redirect(target) => {
            let target = target.map_or("another address".to_owned(), |target| target.to_string());
            return Ok(Err(format!("{url} says that {id} has moved to {target}")));
        }
        Claim::Document | Claim::Unknown => {}
    }
    let resolution = Resolution::of(&id, &blobs);
    let newest = resolution.releases.last();
    let fault = resolution
        .fault_after(newest)
        .map(|(reference, fault)| ProofError::Ref(reference.cid(), *fault));
    let newest = match (newest, fault) {
        (Some(newest), None) => newest.version.clone(),
        (Some(newest), Some(fault)) if version.is_some() => {
            writeln!(note, "A newer version could not be verified: {fault}.")?;
            newest.version.clone()
        }
        (_, Some(fault)) => return Ok(Err(fault.to_string())),
        (None, None) => {
            let fault =
                refusals.first().map(|refusal| format!("blob {}: {}", refusal.cid, refusal.reason));
            return fault.map(Err).with_context(|| format!("{url} has no document at {id}"));
        }
    };
    let version = version.unwrap_or_else(|| newest.clone());
    if version != newest {
        writeln!(note, "A newer version exists: {}", install_url(&id, &newest))?;
    }
    write!(note, "Nothing can prove that {url} withholds no newer version.")?;
    let proven = Proven::of(&id, &version, &blobs, Timestamp::now());
    Ok(proven.map(|proven| (proven, note)).map_err(|error| error.to_string()))
}

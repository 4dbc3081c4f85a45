//! Fetches and verifies the document that a URL on the command line names.

use std::{fmt::Write, str::FromStr};

use anyhow::{Context, anyhow};

use crate::{
    crawl::{Fetched, Shortfall, fetch_document},
    gateway::{Claim, Gateway, GatewayUrl, Options},
    lint::visible,
    seed::{
        AddressError, DocUrl, Replayed, Resolution, Timestamp,
        proof::{ProofError, Proven},
    },
};

/// What was proven, with a note on what was not; or why nothing was.
pub(super) type Outcome = Result<(Proven, String), String>;

pub(super) struct Link {
    pub url: DocUrl,
    /// The gateway that a web URL is a page of.
    host: Option<GatewayUrl>,
}

impl FromStr for Link {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let host = text.split_once("/hm/").and_then(|(host, _)| host.parse().ok());
        Ok(Self { url: text.parse()?, host })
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
        let given = self.gateway.as_ref().or(link.host.as_ref()).cloned();
        let gateway = given.map_or_else(|| GatewayUrl::DEFAULT.parse(), Ok)?;
        super::block_on(from_gateway(gateway, link.url.clone()))
    }

    /// As [`Self::verify`], for a command that has no use for an unverified document.
    pub(super) fn replay(&self, link: &Link) -> anyhow::Result<Replayed> {
        let (proven, _) =
            self.verify(link)?.map_err(|reason| anyhow!("not verified: {}", visible(&reason)))?;
        Ok(proven.replayed)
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
    let mut resolution = Resolution::of(&id, &blobs);
    let Some(newest) = resolution.releases.pop().map(|newest| newest.version) else {
        let fault = resolution
            .faulty
            .pop()
            .map(|(reference, fault)| ProofError::Ref(reference.cid(), fault).to_string());
        let fault = fault.or(refusals
            .first()
            .map(|refusal| format!("blob {}: {}", refusal.cid, refusal.reason)));
        return fault.map(Err).with_context(|| format!("{url} has no document at {id}"));
    };
    let version = version.unwrap_or_else(|| newest.clone());
    if version != newest {
        writeln!(note, "A newer version exists: {}", id.pinned(&newest))?;
    }
    write!(note, "Nothing can prove that {url} withholds no newer version.")?;
    let proven = Proven::of(&id, &version, &blobs, Timestamp::now());
    Ok(proven.map(|proven| (proven, note)).map_err(|error| error.to_string()))
}

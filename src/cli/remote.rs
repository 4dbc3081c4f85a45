//! Fetches and verifies the document that a URL on the command line names.

use std::str::FromStr;

use anyhow::{Context, bail};

use crate::{
    crawl::fetch_document,
    gateway::{Claim, Gateway, GatewayUrl, Options},
    seed::{AddressError, DocUrl, PathState, Replayed, Resolution, Timestamp, proof::Proven},
};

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

/// The version that the link pins, or else the newest.
pub(super) fn template(link: &Link, gateway: Option<&GatewayUrl>) -> anyhow::Result<Replayed> {
    let gateway =
        gateway.or(link.host.as_ref()).cloned().map_or_else(|| GatewayUrl::DEFAULT.parse(), Ok)?;
    let id = &link.url.id;
    let verify = async {
        let fetched =
            fetch_document(&Gateway::new(gateway.clone(), Options::default())?, id).await?;
        let resolution = Resolution::of(id, &fetched.blobs);
        let version = match (
            &link.url.version,
            &fetched.claim,
            &resolution.state,
            resolution.releases.last(),
        ) {
            (Some(pin), ..) => pin,
            (_, Claim::Deleted, ..) | (_, _, PathState::Deleted, _) => bail!("it was deleted"),
            (_, Claim::Redirect(Some(target)), ..) => {
                bail!("the gateway says that it moved to {target}")
            }
            (_, _, PathState::Document, Some(newest)) => &newest.version,
            _ => bail!("no public document there is signed by its space or a delegate"),
        };
        Ok(Proven::of(id, version, &fetched.blobs, Timestamp::now())?.replayed)
    };
    super::block_on(verify).with_context(|| format!("cannot get {id} from {gateway}"))
}

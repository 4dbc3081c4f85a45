//! The option that says where a URL on the command line is fetched from.

use anyhow::anyhow;

use crate::{
    net::{
        gateway::GatewayUrl,
        remote::{Link, Rejection, Verified, verify},
    },
    seed::proof::Proven,
    text::visible,
};

#[derive(clap::Args)]
pub(super) struct Remote {
    /// Where to fetch a URL from [default: a web URL's own host, else https://hyper.media]
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true)]
    gateway: Option<GatewayUrl>,
}

impl Remote {
    /// Checks the version that the link pins, or else the newest. `Err` if that could not be done.
    pub(super) fn verify(&self, link: &Link) -> anyhow::Result<Result<Verified, Rejection>> {
        super::block_on(async {
            let (url, host) = link.resolve().await?;
            let gateway =
                self.gateway.clone().or(host).map_or_else(|| GatewayUrl::DEFAULT.parse(), Ok)?;
            Ok(verify(gateway, url).await?)
        })
    }

    /// As [`Self::verify`], for a command that has no use for an unverified document.
    pub(super) fn replay(&self, link: &Link) -> anyhow::Result<Proven> {
        let not_verified =
            |reason: Rejection| anyhow!("not verified: {}", visible(&reason.to_string()));
        Ok(self.verify(link)?.map_err(not_verified)?.proven)
    }
}

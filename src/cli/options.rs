//! The options that several commands share.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow};

use crate::{
    author::{Publisher, signing_key},
    net::{
        gateway::{Gateway, GatewayUrl, Options},
        remote::{Link, Rejection, Verified},
    },
    seed::{Cid, DocUrl, Principal, proof::Proven},
    text::visible,
};

#[derive(clap::Args)]
pub(super) struct GatewayOption {
    /// Where to fetch a URL from [default: a web URL's own host, else https://hyper.media]
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true)]
    pub(super) gateway: Option<GatewayUrl>,
}

impl GatewayOption {
    pub(super) fn verify(&self, link: &Link) -> anyhow::Result<Result<Verified, Rejection>> {
        super::block_on(async { Ok(link.verify(self.gateway.clone()).await?) })
    }

    /// As [`Self::verify`], for a command that has no use for an unverified document.
    pub(super) fn replay(&self, link: &Link) -> anyhow::Result<Proven> {
        let refuse = |why: Rejection| anyhow!("not verified: {}", visible(&why.to_string()));
        Ok(self.verify(link)?.map_err(refuse)?.proven)
    }
}

#[derive(clap::Args)]
pub(super) struct Signing {
    /// A .hmkey.json [default: SEED_CLI_KEYFILE or SEED_CLI_MNEMONIC, else the file from `seedrack key new`]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The space, if the key is its delegate [default: the key's own]
    #[arg(long, value_name = "UID")]
    space: Option<Principal>,
    /// The Seed gateway to publish through
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true, default_value = GatewayUrl::DEFAULT)]
    gateway: GatewayUrl,
}

impl Signing {
    pub(super) fn publisher(&self) -> anyhow::Result<Publisher> {
        let (key, gateway) = (
            signing_key(self.key.as_deref())?,
            Gateway::new(self.gateway.clone(), Options::default())?,
        );
        Ok(Publisher { space: self.space.unwrap_or(key.principal()), key, gateway })
    }
}

pub(super) fn web_url(text: &str) -> anyhow::Result<url::Url> {
    let url =
        url::Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.context("expected an http:// or https:// URL")
}

/// A type: a Seed web URL becomes the `hm://` one that documents hold.
pub(super) fn schema(text: &str) -> anyhow::Result<String> {
    let is_address = text.parse::<Cid>().is_ok()
        || (text.contains("://") && !text.contains(char::is_whitespace));
    match text.parse::<DocUrl>() {
        Ok(url) => Ok(url.to_string()),
        Err(_) if is_address => Ok(text.to_owned()),
        Err(_) => {
            anyhow::bail!("expected a type's URL, such as hm://z6Mk…/types/connector, or a CID")
        }
    }
}

pub(super) fn duration(text: &str) -> anyhow::Result<Duration> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 3600);
    let duration =
        humantime::parse_duration(text).context("expected a time such as 500ms or 10m")?;
    anyhow::ensure!(
        !duration.is_zero() && duration <= YEAR,
        "expected more than zero and at most a year"
    );
    Ok(duration)
}

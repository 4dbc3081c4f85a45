//! The options that several commands share.

mod logging;
mod network;
mod storage;

use std::time::Duration;

use anyhow::Context;
pub(super) use {logging::Logging, network::Network, storage::Storage};

use crate::seed::{Cid, DocUrl};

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

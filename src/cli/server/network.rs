//! Which gateways to crawl, and for what.

use std::{num::NonZeroU16, time::Duration};

use super::{duration, schema};
use crate::{
    catalogue::Scope,
    net::gateway::{GatewayUrl, Options},
    seed::Principal,
};

#[derive(clap::Args)]
pub(super) struct Network {
    /// A Seed gateway to crawl. Several are a union
    #[arg(long = "gateway", env = "SEEDRACK_GATEWAY", value_name = "URL", value_delimiter = ',', default_value = GatewayUrl::DEFAULT, hide_env_values = true)]
    pub(super) gateways: Vec<GatewayUrl>,
    /// Cover only this space. Repeatable
    #[arg(long = "space", env = "SEEDRACK_SPACE", value_name = "UID", value_delimiter = ',')]
    spaces: Vec<Principal>,
    /// Cover only documents with this `attributesSchema`, or whose parent has it as `childAttributesSchema`
    #[arg(long = "type", env = "SEEDRACK_TYPE", value_name = "URL", value_delimiter = ',', value_parser = schema)]
    types: Vec<String>,
    /// The most connections to each gateway
    #[arg(long, env = "SEEDRACK_CONNECTIONS", value_name = "N", default_value = "16")]
    connections: NonZeroU16,
    /// How long to wait for one blob. Listings get three times as long
    #[arg(long, env = "SEEDRACK_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = duration)]
    timeout: Duration,
}

impl Network {
    pub(super) fn scope(&self) -> Scope {
        Scope {
            spaces: self.spaces.iter().copied().collect(),
            types: self.types.iter().cloned().collect(),
            ..Scope::default()
        }
    }

    pub(super) fn options(&self) -> Options {
        let connections = self.connections.get().into();
        Options {
            connections,
            blob_timeout: self.timeout,
            api_timeout: self.timeout * 3,
            ..Options::default()
        }
    }
}

use std::{net::SocketAddr, process::ExitCode};

use super::{
    Logging,
    serve::{DEFAULT_ADDRESS, address, serve},
};

/// Serve a sample marketplace, offline, from a temporary folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  seedrack demo\n  seedrack demo --listen 127.0.0.1:3000")]
pub(in crate::cli) struct Args {
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "SEEDRACK_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    Logging::default().start_on_stderr();
    let folder = tempfile::Builder::new().prefix("seedrack-demo-").tempdir()?;
    super::block_on(async {
        let (gateway, store, config) = crate::demo::prepare(args.listen, folder.path()).await?;
        let url = &gateway.url;
        tracing::info!(
            "The demo's gateway is {url}. It takes `seedrack publish --gateway {url}`, and serves one forged Ref"
        );
        serve(store, config).await
    })
}

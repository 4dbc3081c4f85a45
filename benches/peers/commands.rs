//! The commands, each as a whole process.

use std::{fs, path::Path, process::Stdio};

use seedrack::{net::gateway::GatewayUrl, seed::markdown::render};
use tempfile::TempDir;

use crate::{
    network::{Network, Published},
    process::{Server, seedrack, timed},
    report::time,
    routes::Column,
};

/// A public BIP-39 test vector.
const MNEMONIC: &str = "zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo wrong";

pub(crate) fn pins_file(network: &Network) -> String {
    let line = |Published { id, versions, .. }: &Published| id.pinned(&versions[0]) + "\n";
    network.thousand().into_iter().map(line).collect()
}

pub(crate) fn measure(
    network: &Network,
    server: &Server,
    gateway: &GatewayUrl,
    data: &Path,
) -> anyhow::Result<Column> {
    let (folder, Published { id, versions, newest, .. }) = (TempDir::new()?, &network.templates[0]);
    fs::write(folder.path().join("template.md"), render(newest))?;
    fs::write(folder.path().join("pins.txt"), pins_file(network))?;
    let (pin, id, server) = (id.pinned(&versions[0]), id.to_string(), server.url.as_str());
    let commands: [(_, &[&str]); _] = [
        ("`new`", &["new"]),
        ("`lint`", &["lint", "template.md"]),
        ("`lint --against URL`", &["lint", "template.md", "--against", &pin]),
        (
            "`import --registry`, of them all",
            &["import", "--registry", server, "--output-dir", "imported"],
        ),
        ("`profile`", &["profile", "--name", "Benchmark"]),
        ("`publish`", &["publish", "template.md", "--path", "/bench"]),
        ("`verify URL`", &["verify", &id]),
        ("`outdated --server`", &["outdated", "pins.txt", "--server", server]),
        ("`outdated`, from a gateway", &["outdated", "pins.txt"]),
        ("`approve`", &["approve", &pin]),
        ("`block`", &["block", &id, "--reason", "Test"]),
        ("`unblock`", &["unblock", &id]),
    ];
    let run = |(name, arguments)| {
        let mut command = seedrack();
        command.args(arguments).current_dir(folder.path()).stderr(Stdio::null());
        command.env("SEEDRACK_GATEWAY", gateway.to_string()).env("SEEDRACK_DATA", data);
        Ok((name, time(timed(command.env("SEED_CLI_MNEMONIC", MNEMONIC))?)))
    };
    commands.into_iter().map(run).collect()
}

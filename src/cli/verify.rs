//! `seedrack verify`

use std::{fmt::Write, io::Read, process::ExitCode};

use anyhow::Context;

use super::options::GatewayOption;
use crate::{
    Severity, VerifiedTemplate, net::remote::Verified, seed::DocUrl, template::install_url,
    text::visible,
};

/// Above the most that a crawl keeps of one document.
const MAX_BUNDLE_BYTES: u64 = 400 << 20;

const EXAMPLES: &str = "\
Exits 0 if it is verified, 1 if it is not, and 2 if it could not be checked.

Examples:
  seedrack verify 'hm://z6Mk…/crm?v=bafy…'
  seedrack verify proof.car --expect 'hm://z6Mk…/crm?v=bafy…'";

/// Verify a template from a gateway, or a proof bundle offline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An hm:// or Seed web URL, or a .car file
    #[arg(value_name = "URL|FILE.car")]
    input: String,
    /// Fail unless it proves this address, and this version if the URL has one
    #[arg(long, value_name = "URL")]
    expect: Option<DocUrl>,
    #[command(flatten)]
    gateway: GatewayOption,
}

pub(super) fn run(Args { input, expect, gateway }: Args) -> anyhow::Result<ExitCode> {
    let mut caveats = "A bundle cannot prove that nothing newer exists, or that the template was not withdrawn since.".to_owned();
    let outcome: anyhow::Result<_> = if input.contains("://") {
        gateway.verify(&input.parse()?)?.map_err(Into::into).and_then(|verified| {
            caveats = caveats_of(&verified);
            Ok(VerifiedTemplate::new(verified.proven, expect.as_ref())?)
        })
    } else {
        VerifiedTemplate::from_proof(read_bundle(&input)?, expect.as_ref()).map_err(Into::into)
    };
    super::print(&match &outcome {
        Ok(verified) => format!("{}{caveats}\n", describe(verified)?),
        Err(reason) => format!("Not verified: {}\n", visible(&reason.to_string())),
    })?;
    Ok(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn caveats_of(Verified { proven, gateway, newest, unverified, refusals }: &Verified) -> String {
    let refused =
        refusals.iter().take(5).map(|it| format!("Refused blob {}: {}.", it.cid, it.reason));
    let mut lines: Vec<String> = refused.collect();
    lines.extend(
        unverified.iter().map(|why| format!("A newer version could not be verified: {why}.")),
    );
    if proven.replayed.version != *newest {
        lines.push(format!("A newer version exists: {}", install_url(&proven.id, newest)));
    }
    lines.push(format!("Nothing can prove that {gateway} withholds no newer version."));
    lines.join("\n")
}

fn read_bundle(path: &str) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BUNDLE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {path}"))?;
    anyhow::ensure!(length as u64 <= MAX_BUNDLE_BYTES, "a proof bundle has at most 400 MiB");
    Ok(bytes)
}

fn describe(VerifiedTemplate { proven, checked }: &VerifiedTemplate) -> anyhow::Result<String> {
    let mut text = format!("Verified {}\n", install_url(&proven.id, &proven.replayed.version));
    writeln!(text, "  Name       {}", visible(&checked.template.name))?;
    if let Some(service) = &checked.template.service {
        writeln!(text, "  Service    {}", visible(&service.url))?;
    }
    for (signer, grants) in &proven.signers {
        let role = if grants.is_empty() { "the space's owner" } else { "a delegate" };
        writeln!(text, "  Signed by  {signer}, {role}")?;
        for grant in grants {
            writeln!(text, "             Capability {} from {}", grant.cid(), grant.signer())?;
        }
    }
    for finding in checked.findings.iter().filter(|finding| finding.severity == Severity::Error) {
        writeln!(text, "  Lint error {}: {}", finding.rule, finding.message)?;
    }
    Ok(text)
}

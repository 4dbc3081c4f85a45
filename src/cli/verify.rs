use std::{fmt::Write, io::Read, path::Path, process::ExitCode};

use anyhow::Context;

use super::remote::Remote;
use crate::{
    lint::{self, Severity, visible},
    net::remote::Verified,
    seed::{DocUrl, Timestamp, proof::Proven},
    template::install_url,
    template::is_template,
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
    remote: Remote,
}

pub(super) fn run(Args { input, expect, remote }: Args) -> anyhow::Result<ExitCode> {
    let outcome = match input.contains("://") {
        true => remote.verify(&input.parse()?)?.map(with_note).map_err(|reason| reason.to_string()),
        false => from_file(Path::new(&input))?,
    };
    let outcome = outcome.and_then(|(proven, note)| {
        let Proven { id, replayed, .. } = &proven;
        let is_other = |url: &&DocUrl| {
            url.id != *id || url.version.as_ref().is_some_and(|v| *v != replayed.version)
        };
        match expect.as_ref().filter(is_other) {
            Some(expected) => {
                Err(format!("it proves {}, not {expected}", id.pinned(&replayed.version)))
            }
            None if !is_template(&replayed.document) => {
                Err(format!("{id} is signed, but is no template: it has no `executor`"))
            }
            None => Ok((proven, note)),
        }
    });
    match outcome {
        Ok((proven, note)) => {
            super::print(&format!("{}{note}\n", describe(&proven)?))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(reason) => {
            super::print(&format!("Not verified: {}\n", visible(&reason)))?;
            Ok(ExitCode::FAILURE)
        }
    }
}

/// What was proven, with a note on what was not; or why nothing was.
type Outcome = Result<(Proven, String), String>;

fn with_note(
    Verified { proven, gateway, newest, unverified, refusals }: Verified,
) -> (Proven, String) {
    let refused =
        refusals.iter().take(5).map(|it| format!("Refused blob {}: {}.", it.cid, it.reason));
    let mut lines: Vec<String> = refused.collect();
    lines.extend(unverified.map(|why| format!("A newer version could not be verified: {why}.")));
    if proven.replayed.version != newest {
        lines.push(format!("A newer version exists: {}", install_url(&proven.id, &newest)));
    }
    lines.push(format!("Nothing can prove that {gateway} withholds no newer version."));
    (proven, lines.join("\n"))
}

fn from_file(path: &Path) -> anyhow::Result<Outcome> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BUNDLE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    anyhow::ensure!(length as u64 <= MAX_BUNDLE_BYTES, "a proof bundle has at most 400 MiB");
    let note = "A bundle cannot prove that nothing newer exists, or that the template was not withdrawn since.";
    let proven = Proven::from_bundle(&bytes.into(), Timestamp::now());
    Ok(proven.map(|proven| (proven, note.to_owned())).map_err(|error| error.to_string()))
}

fn describe(Proven { id, replayed, signers }: &Proven) -> anyhow::Result<String> {
    let checked = lint::check(&replayed.document);
    let mut text = format!("Verified {}\n", install_url(id, &replayed.version));
    writeln!(text, "  Name       {}", visible(&checked.template.name))?;
    if let Some(service) = &checked.template.service {
        writeln!(text, "  Service    {}", visible(&service.url))?;
    }
    for (signer, grants) in signers {
        let role = if grants.is_empty() { "the space's owner" } else { "a delegate" };
        writeln!(text, "  Signed by  {signer}, {role}")?;
        for grant in grants {
            writeln!(text, "             Capability {} from {}", grant.cid(), grant.signer())?;
        }
    }
    for finding in checked.findings.iter().filter(|finding| finding.severity == Severity::Error) {
        writeln!(text, "  Lint error {}: {}", finding.rule.as_str(), finding.message)?;
    }
    Ok(text)
}

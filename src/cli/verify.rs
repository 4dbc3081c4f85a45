//! `seedrack verify`

use std::{collections::BTreeMap, process::ExitCode};

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;

use super::{files, json, options::GatewayOption};
use crate::{
    Manifest, ParamError, Resolved, Severity, VerifiedTemplate, net::remote::Verified,
    seed::DocUrl, template::install_url, text::visible,
};

/// Above the most that a crawl keeps of one document.
const MAX_BUNDLE_BYTES: usize = 400 << 20;

const EXAMPLES: &str = "\
Exits 0 if it is verified, 1 if it is not, and 2 if it could not be checked.
With --format json or --param, a lint error or a value that does not fit also exits 1.

Examples:
  seedrack verify 'hm://z6Mk…/crm?v=bafy…'
  seedrack verify proof.car --expect 'hm://z6Mk…/crm?v=bafy…'
  seedrack verify proof.car --format json --param org=acme";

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
    /// JSON is the manifest: all that installing takes, with the guide and the code
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fill in a param, and also give the URL, its origin and the headers to send. Repeat it
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = param)]
    params: Vec<(String, String)>,
    /// Give those with every param at its default
    #[arg(long)]
    resolve: bool,
    #[command(flatten)]
    gateway: GatewayOption,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

fn param(text: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

#[derive(Serialize)]
struct Installable {
    #[serde(flatten)]
    manifest: Manifest,
    #[serde(flatten)]
    resolved: Option<Resolved>,
}

#[derive(Serialize)]
struct Refusal {
    error: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<ParamError>,
}

impl Refusal {
    fn new(error: String) -> Self {
        Self { error, errors: Vec::new() }
    }
}

pub(super) fn run(
    Args { input, expect, format, params, resolve, gateway }: Args,
) -> anyhow::Result<ExitCode> {
    let mut caveats = "A bundle cannot prove that nothing newer exists, or that the template was not withdrawn since.".to_owned();
    let outcome: anyhow::Result<_> = if input.contains("://") {
        gateway.verify(&input.parse()?)?.map_err(Into::into).and_then(|verified| {
            caveats = caveats_of(&verified);
            Ok(VerifiedTemplate::new(verified.proven, expect.as_ref())?)
        })
    } else {
        VerifiedTemplate::from_proof(read_bundle(&input)?, expect.as_ref()).map_err(Into::into)
    };
    let outcome =
        outcome.map_err(|why| Refusal::new(format!("Not verified: {}", visible(&why.to_string()))));
    let values = (resolve || !params.is_empty()).then(|| BTreeMap::from_iter(params));
    let printed = match format {
        Format::Text => outcome.and_then(|verified| {
            let resolved = match &values {
                Some(values) => installable(&verified, Some(values))?.resolved,
                None => None,
            };
            Ok(format!("{}{caveats}\n", describe(&verified, resolved)))
        }),
        Format::Json => outcome.and_then(|verified| {
            eprintln!("{caveats}");
            Ok(json(&installable(&verified, values.as_ref())?))
        }),
    };
    let code = if printed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    super::print(&printed.unwrap_or_else(|refusal| match format {
        Format::Text => refusal.error + "\n",
        Format::Json => json(&refusal),
    }))?;
    Ok(code)
}

fn installable(
    verified: &VerifiedTemplate,
    values: Option<&BTreeMap<String, String>>,
) -> Result<Installable, Refusal> {
    let manifest = verified.manifest().ok_or_else(|| {
        let errors = verified.findings().iter().filter(|it| it.severity == Severity::Error);
        let rules = errors.map(|finding| finding.rule).unique().join(", ");
        Refusal::new(format!("Signed, but it cannot be installed: it breaks {rules}."))
    })?;
    let resolved = values.map(|values| verified.template().resolve(values)).transpose();
    let resolved = resolved.map_err(|errors| Refusal {
        error: format!("Signed, but {}.", errors.iter().join("; ")),
        errors,
    })?;
    Ok(Installable { manifest, resolved })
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
    let bytes = files::read_up_to(path.as_ref(), MAX_BUNDLE_BYTES)?;
    anyhow::ensure!(bytes.len() <= MAX_BUNDLE_BYTES, "a proof bundle has at most 400 MiB");
    Ok(bytes)
}

fn describe(
    VerifiedTemplate { proven, checked }: &VerifiedTemplate,
    resolved: Option<Resolved>,
) -> String {
    let mut text = format!("Verified {}\n", install_url(&proven.id, &proven.replayed.version));
    let mut row = |label: &str, value: &str| text += &format!("  {label:<11}{}\n", visible(value));
    row("Name", &checked.template.name);
    checked.template.service.iter().for_each(|service| row("Service", &service.url));
    if let Some(Resolved { url, origin, headers, .. }) = resolved {
        url.iter().for_each(|url| row("URL", url));
        origin.iter().for_each(|origin| row("Origin", origin));
        for header in headers {
            let credential = header.role.map_or_default(|role| format!("<{role}>"));
            row("Header", &format!("{}: {}{credential}", header.name, header.value));
        }
    }
    for (signer, grants) in &proven.signers {
        let role = if grants.is_empty() { "the space's owner" } else { "a delegate" };
        row("Signed by", &format!("{signer}, {role}"));
        for grant in grants {
            row("", &format!("Capability {} from {}", grant.cid(), grant.signer()));
        }
    }
    for finding in checked.findings.iter().filter(|finding| finding.severity == Severity::Error) {
        row("Lint error", &format!("{}: {}", finding.rule, finding.message));
    }
    text
}

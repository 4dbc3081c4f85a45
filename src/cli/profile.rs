//! `seedrack profile`

use std::process::ExitCode;

use super::options::{Signing, web_url};
use crate::author::{Action, Profile};

const EXAMPLES: &str = "\
What is not given stays as it is, and an empty value removes it. Prints the space's address.

Example:
  seedrack profile --name \"Acme Inc.\" --site https://acme.example --icon logo.png";

/// Set the name, site and icon of the space that you publish in
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("profile").required(true).multiple(true))]
pub(super) struct Args {
    /// What marketplaces call you, beside your key
    #[arg(long, group = "profile")]
    name: Option<String>,
    /// Your Seed site. It counts as verified if its /hm/api/config names this space
    #[arg(long, value_name = "URL", group = "profile", value_parser = site)]
    site: Option<String>,
    /// An image file to upload, or its address
    #[arg(long, value_name = "FILE|URL", group = "profile")]
    icon: Option<String>,
    #[command(flatten)]
    signing: Signing,
}

fn site(text: &str) -> anyhow::Result<String> {
    if text.is_empty() {
        return Ok(String::new());
    }
    Ok(web_url(text)?.as_str().trim_end_matches('/').to_owned())
}

pub(super) fn run(Args { name, site, icon, signing }: Args) -> anyhow::Result<ExitCode> {
    super::block_on(async {
        let publisher = signing.publisher()?;
        let step = publisher.plan_profile(Profile { name, site, icon }).await?;
        if matches!(step.action, Action::Keep) {
            eprintln!("Nothing changed, so nothing was signed.");
        } else {
            publisher.send(&step).await?;
            eprintln!("Signed by {}, published and verified.", publisher.key.principal());
        }
        super::print(&format!("{}\n", publisher.id(&step.path)))?;
        Ok(ExitCode::SUCCESS)
    })
}

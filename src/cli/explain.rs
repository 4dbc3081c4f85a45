//! `seedrack explain`

use std::process::ExitCode;

use anyhow::anyhow;

use crate::lint::{RuleId, manual};

/// Say what a lint rule checks and why, or list the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  seedrack explain\n  seedrack explain open-host")]
pub(super) struct Args {
    /// A rule's id, such as `open-host`
    #[arg(value_parser = rule)]
    rule: Option<RuleId>,
    /// Print every rule's documentation, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub(super) fn rule(text: &str) -> anyhow::Result<RuleId> {
    text.parse().map_err(|_| match RuleId::nearest(text) {
        Some(id) => anyhow!("no such rule; did you mean `{id}`?"),
        None => anyhow!("no such rule; `seedrack explain` lists them"),
    })
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let row = |id: &RuleId| format!("{id:<24}{:<9}{}\n", id.severity(), id.rule().title);
    super::print(&match args.rule {
        Some(id) => id.markdown(),
        None if args.all => manual(),
        None => RuleId::ALL.iter().map(row).collect(),
    })?;
    Ok(ExitCode::SUCCESS)
}

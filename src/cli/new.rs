//! `seedrack new`

use std::{path::PathBuf, process::ExitCode};

use clap::builder::PossibleValuesParser;
use strum::VariantNames;

use super::files;
use crate::{
    author::from_starter,
    template::{Executor, starters},
};

const EXAMPLES: &str = "\
Examples:
  seedrack new --output crm.md
  seedrack new sql --name \"Order history\" --output orders.md
  seedrack new salesforce";

/// Start a template from a working example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An executor, or a starter's name
    #[arg(default_value = "mcp", value_parser = PossibleValuesParser::new(choices()))]
    starter: String,
    /// The same as naming an executor as STARTER
    #[arg(long, conflicts_with = "starter", value_parser = PossibleValuesParser::new(Executor::VARIANTS))]
    executor: Option<String>,
    /// What people call the service
    #[arg(long)]
    name: Option<String>,
    /// The document's type, for marketplaces that list only one. Sets `attributesSchema`
    #[arg(long = "type", value_name = "URL", value_parser = super::options::schema)]
    schema: Option<String>,
    /// Write this file, which must not exist, instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn choices() -> impl Iterator<Item = &'static str> {
    Executor::VARIANTS.iter().copied().chain(starters().iter().map(|starter| starter.name))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = from_starter(&args.executor.unwrap_or(args.starter), args.name, args.schema)?;
    files::emit(&text, args.output.as_deref())?;
    Ok(ExitCode::SUCCESS)
}

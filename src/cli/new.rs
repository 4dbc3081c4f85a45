//! `seedrack new`

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::files;
use crate::{
    lint::{Format, Report, check_source},
    seed::markdown::render_attributes,
    template::{Executor, SCHEMA_KEYS, starters},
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
    #[arg(long, conflicts_with = "starter", value_parser = PossibleValuesParser::new(Executor::WORDS).try_map(|word| word.parse::<Executor>()))]
    executor: Option<Executor>,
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
    Executor::WORDS.iter().copied().chain(starters().iter().map(|starter| starter.name))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let wanted = match args.executor.or(args.starter.parse().ok()) {
        Some(Executor::Mcp) => "web-search",
        Some(Executor::Sql) => "sales-database",
        Some(Executor::Code) => "exchange-rates",
        None => &args.starter,
    };
    let starter =
        starters().iter().find(|starter| starter.name == wanted).context("no such starter")?;
    // Every starter's first key is its name.
    let (own_name, rest) =
        starter.text.trim_start_matches("---\n").split_once('\n').unwrap_or_default();
    let line = |key: &str, value: String| {
        render_attributes(&[(key.to_owned(), value.as_str().into())].into())
    };
    let name = args.name.map_or(format!("{own_name}\n"), |name| line("name", name));
    let schema = args.schema.map(|schema| line(SCHEMA_KEYS[0], schema)).unwrap_or_default();
    let text = format!("---\n{name}{schema}{rest}");

    let report = Report::new(vec![check_source("template.md", &text)]);
    ensure!(report.errors == 0, "this name cannot be used\n{}", report.render(Format::Text, false));
    files::emit(&text, args.output.as_deref())?;
    Ok(ExitCode::SUCCESS)
}

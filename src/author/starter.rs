//! A new template, made from a working example.

use anyhow::{Context, ensure};

use crate::{
    lint::{Format, Report, check_source},
    seed::markdown::render_attributes,
    template::{Executor, SCHEMA_KEYS, starters},
};

/// `wanted` is an executor or a starter's name.
pub(crate) fn from_starter(
    wanted: &str,
    name: Option<String>,
    schema: Option<String>,
) -> anyhow::Result<String> {
    let wanted = match wanted.parse().ok() {
        Some(Executor::Mcp) => "web-search",
        Some(Executor::Sql) => "sales-database",
        Some(Executor::Code) => "exchange-rates",
        None => wanted,
    };
    let starter =
        starters().iter().find(|starter| starter.name == wanted).context("no such starter")?;
    // Every starter's first key is its name.
    let (own_name, rest) =
        starter.text.trim_start_matches("---\n").split_once('\n').unwrap_or_default();
    let line = |key: &str, value: String| {
        render_attributes(&[(key.to_owned(), value.as_str().into())].into())
    };
    let name = name.map_or(format!("{own_name}\n"), |name| line("name", name));
    let schema = schema.map(|schema| line(SCHEMA_KEYS[0], schema)).unwrap_or_default();
    let text = format!("---\n{name}{schema}{rest}");

    let report = Report::new(vec![check_source("template.md", &text)]);
    ensure!(report.errors == 0, "this name cannot be used\n{}", report.render(Format::Text, false));
    Ok(text)
}

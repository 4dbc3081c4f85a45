//! Prints the check of a file of pins.

use std::collections::HashSet;

use itertools::Itertools;

use crate::{
    installer::{Checked, Outcome},
    lint::github,
    text::visible,
};

const STALE: &str =
    "The marketplace's crawl is failing or has stopped, so a newer release may be missing.";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    /// Annotations, for GitHub Actions
    Github,
}

impl Format {
    /// With `told`, people are shown only the pins that have further news.
    pub(super) fn render(
        self,
        file: &str,
        outcome: &Outcome,
        told: Option<&HashSet<String>>,
    ) -> String {
        let is_notable =
            |checked: &&Checked| !checked.news.is_empty() || checked.tools_unchecked.is_some();
        let shown = match told {
            Some(told) => outcome.untold(told),
            None => outcome.results.iter().filter(is_notable).collect(),
        };
        let rows = match self {
            Self::Json => return crate::cli::json(outcome),
            Self::Text => table(&shown),
            Self::Github => shown.iter().map(|checked| annotation(file, checked)).collect(),
        };
        rows + &summary(outcome)
    }
}

fn details(checked: &Checked) -> impl Iterator<Item = String> {
    let unchecked =
        checked.tools_unchecked.iter().map(|why| format!("Its tools could not be checked: {why}."));
    let update = checked.result.update.iter().map(|update| match checked.updated {
        true => format!("Updated to {}", update.install_url),
        false => format!("On offer: {}", update.install_url),
    });
    let tools = &checked.result.tools;
    let digest =
        tools.risk.and(tools.digest).map(|digest| format!("Its tools digest is now {digest}"));
    checked.sentences().cloned().chain(unchecked).chain(update).chain(digest).map(|it| visible(&it))
}

fn table(results: &[&Checked]) -> String {
    let row = |line: &str, status: &str, risk: &str, title: &str| {
        format!("{line:>5}  {status:<17} {risk:<12} {title}\n")
    };
    let mut text =
        if results.is_empty() { String::new() } else { row("Line", "Status", "Risk", "Connector") };
    for checked in results {
        let status = if checked.updated { "updated" } else { checked.result.status.into() };
        let risk = checked.risk.map_or("-", |risk| risk.into_str());
        text += &row(&checked.line.to_string(), status, risk, &visible(&checked.title()));
        text.extend(details(checked).map(|detail| format!("         {detail}\n")));
    }
    text
}

fn annotation(file: &str, checked: &Checked) -> String {
    let level = if checked.fails { "error" } else { "notice" };
    let title = checked.risk.map_or(checked.result.status.into(), |risk| risk.into_str());
    let message = format!("{}\n{}", visible(&checked.title()), details(checked).join("\n"));
    format!(
        "::{level} file={},line={},title={title}::{}\n",
        github::property(file),
        checked.line,
        github::data(&message)
    )
}

fn summary(Outcome { results, stale, .. }: &Outcome) -> String {
    let count = |is: fn(&&Checked) -> bool| results.iter().filter(is).count();
    let parts = [
        (count(|it| it.news.is_empty() && !it.updated), "current"),
        (count(|it| it.updated), "updated"),
        (count(|it| !it.news.is_empty() && !it.updated && !it.fails), "with news"),
        (count(|it| it.fails), "in need of attention"),
    ];
    let parts = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .join(", ");
    let text = match results.len() {
        0 => "The file has no pins.".to_owned(),
        1 => format!("1 pin: {parts}."),
        all => format!("{all} pins: {parts}."),
    };
    let text = match count(|it| it.missing_digest.is_some() && !it.fails) {
        0 => text,
        1 => {
            format!("{text} 1 has no tools digest, so its tools are not watched; --update adds it.")
        }
        many => format!(
            "{text} {many} have no tools digest, so their tools are not watched; --update adds it."
        ),
    };
    if *stale { format!("{text} {STALE}\n") } else { text + "\n" }
}

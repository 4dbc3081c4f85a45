//! Prints what installers of an earlier version will be told.

use crate::{
    catalogue::Difference,
    lint::{Format, Report},
    text::visible,
};

pub(in crate::cli) fn in_words(difference: &Difference) -> String {
    if difference.changes.is_empty() {
        return "Nothing changes for installers.\n".to_owned();
    }
    let credential = difference.effect_on_installers();
    let mut text = format!("Installers will be told (risk: {}; {credential}):\n", difference.risk);
    for change in &difference.changes {
        text +=
            &format!("  {:<13}{:<15}{}\n", change.risk, change.kind, visible(&change.to_string()));
    }
    text
}

pub(super) fn render(
    report: &Report,
    difference: &Difference,
    format: Format,
    colour: bool,
) -> String {
    #[derive(serde::Serialize)]
    struct WithUpdate<'a> {
        #[serde(flatten)]
        report: &'a Report,
        update: &'a Difference,
    }
    match format {
        Format::Text | Format::Github => {
            in_words(difference) + "\n" + &report.render(format, colour)
        }
        Format::Json => crate::cli::json(&WithUpdate { report, update: difference }),
        Format::Sarif => report.render(format, colour),
    }
}

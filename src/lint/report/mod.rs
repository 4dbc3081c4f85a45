//! The findings for a set of files, and a module for each format but JSON, which is the
//! report's serde form.

pub(crate) mod github;
mod sarif;
mod text;

use serde::Serialize;

use super::{Finding, Severity};
use crate::seed::markdown::Edit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Like a compiler's, with the line underlined
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Report {
    pub errors: usize,
    pub warnings: usize,
    pub files: Vec<FileReport>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FileReport {
    pub path: String,
    pub findings: Vec<Finding>,
    /// Unmasked, so never printed.
    #[serde(skip)]
    pub(super) edits: Vec<Edit>,
}

impl FileReport {
    /// For a published document, which has no lines.
    pub fn new(path: String, findings: Vec<Finding>) -> Self {
        Self { path, findings, edits: Vec::new() }
    }
}

impl std::fmt::Debug for FileReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entry(&self.path, &self.findings).finish()
    }
}

impl Report {
    pub fn new(files: Vec<FileReport>) -> Self {
        let findings = || files.iter().flat_map(|file| &file.findings);
        let errors = findings().filter(|finding| finding.severity == Severity::Error).count();
        Self { errors, warnings: findings().count() - errors, files }
    }

    /// `colour` matters to [`Format::Text`] only.
    pub fn render(&self, format: Format, colour: bool) -> String {
        match format {
            Format::Text => text::render(self, colour),
            Format::Json => serde_json::to_string(self).unwrap_or_default() + "\n",
            Format::Sarif => format!("{:#}\n", sarif::log(self)),
            Format::Github => github::render(self),
        }
    }

    fn findings(&self) -> impl Iterator<Item = (&str, &Finding)> {
        self.files
            .iter()
            .flat_map(|file| file.findings.iter().map(|finding| (&*file.path, finding)))
    }

    /// "2 errors and 1 warning in 3 templates"
    pub fn summary(&self) -> String {
        let count = |number: usize, noun: &str| {
            format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
        };
        let findings = match (self.errors, self.warnings) {
            (0, 0) => "No findings".to_owned(),
            (errors, 0) => count(errors, "error"),
            (0, warnings) => count(warnings, "warning"),
            (errors, warnings) => {
                format!("{} and {}", count(errors, "error"), count(warnings, "warning"))
            }
        };
        format!("{findings} in {}", count(self.files.len(), "template"))
    }
}

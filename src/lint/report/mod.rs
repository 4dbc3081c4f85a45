//! The findings for a set of files, and a module for each format but JSON, which is the
//! report's serde form.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Finding, Severity};
use crate::seed::markdown::Edit;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Report {
    pub errors: usize,
    pub warnings: usize,
    pub files: Vec<FileReport>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct FileReport {
    pub path: String,
    pub findings: Vec<Finding>,
    /// Unmasked, so never printed.
    #[serde(skip)]
    pub(super) edits: Vec<Edit>,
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
}

//! The linter. A file becomes the document that publishing would sign, so a file, the web form
//! and a crawled version get their findings from the same code.

mod context;
mod files;
mod finding;
mod instructions;
mod manual;
mod names;
mod place;
mod report;
mod resolve;
mod rule;
mod rules;
mod schema;
mod secrets;
mod source;
mod typescript;
mod violation;
mod wording;

pub use files::{fix, looks_like_template};
pub use finding::{Excerpt, Finding};
pub use instructions::{Intent, suspicious_sentences};
pub use manual::manual;
pub(crate) use names::SecretKind;
pub(crate) use report::github;
pub use report::{FileReport, Format, Report};
pub(crate) use resolve::Misfit;
pub use resolve::{ParamError, RequestHeader, Resolved};
pub use rule::{Rule, Severity};
pub use rules::RuleId;
pub(crate) use rules::is_unpinned;
pub use schema::json_schema;
pub use secrets::{mask, mask_text};
pub use source::{MAX_FILE_BYTES, check_bytes, check_source, masked_file, read_document};
pub(crate) use source::{Reauthorization, check_update};
pub(crate) use wording::quote;

use self::{
    context::{LintContext, Written},
    secrets::Secrets,
    violation::Violation,
};
use crate::{
    seed::{Document, markdown::Form},
    template::Template,
};

/// A rule reports no more than this about one template.
const MAX_FINDINGS_PER_RULE: usize = 50;

/// A linted document. Nothing in it holds an unmasked secret.
#[derive(Clone, Debug)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// The document, masked.
    pub shown: Document,
    /// Read from `shown`.
    pub template: Template,
}

impl Checked {
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
    }
}

pub fn check(document: &Document) -> Checked {
    let secrets = Secrets::of(document);
    let written = Written { attributes: &document.metadata, misread: &[], form: Form::Markdown };
    run(document, written, &secrets, |_, _| ())
}

/// Rules read the masked document, so no message can quote a secret. `locate` adds to a finding
/// what only a file can tell.
fn run(
    document: &Document,
    written: Written,
    secrets: &Secrets,
    mut locate: impl FnMut(&Violation, &mut Finding),
) -> Checked {
    let mut shown = document.clone();
    secrets.mask(&mut shown);
    let template = Template::read(&shown);
    let context = LintContext::new(&shown, written, &template, secrets);

    let mut reported: Vec<Violation> = Vec::new();
    let mut findings = Vec::new();
    for id in RuleId::by_precedence() {
        let mut violations = (id.rule().check)(&context);
        violations.truncate(MAX_FINDINGS_PER_RULE);
        violations
            .retain(|violation| !reported.iter().any(|earlier| earlier.explains(&violation.place)));
        for violation in &violations {
            let mut finding = Finding::new(id, violation, secrets);
            locate(violation, &mut finding);
            findings.push(finding);
        }
        reported.extend(violations);
    }
    Checked { findings, shown, template }
}

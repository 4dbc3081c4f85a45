//! The linter. A file becomes the document that publishing would sign, so a file, the web form
//! and a crawled version get their findings from the same code.

mod files;
mod finding;
mod instructions;
mod masked_file;
mod names;
mod place;
mod report;
mod rule;
mod rules;
mod schema;
mod secrets;
mod source;
mod subject;
mod typescript;
mod wording;

pub use crate::text::visible;
pub use files::{fix, looks_like_template};
pub use finding::{Excerpt, Finding, Severity};
pub use instructions::{Intent, suspicious_sentences};
pub use masked_file::masked_file;
pub(crate) use names::{Credential, nearest};
pub use report::{FileReport, Format, Report};
pub use rule::{Rule, manual};
pub use rules::RuleId;
pub(crate) use rules::is_unpinned;
pub use schema::json_schema;
pub use secrets::{mask, mask_text};
pub use source::{MAX_FILE_BYTES, check_bytes, check_source, read_document};
pub(crate) use source::{Reauthorization, check_update};
pub(crate) use wording::quote;

use self::{
    finding::Problem,
    secrets::Secrets,
    subject::{Subject, Written},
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
    mut locate: impl FnMut(&Problem, &mut Finding),
) -> Checked {
    let mut shown = document.clone();
    secrets.mask(&mut shown);
    let template = Template::read(&shown);
    let subject = Subject::new(&shown, written, &template, secrets);

    let mut reported: Vec<Problem> = Vec::new();
    let mut findings = Vec::new();
    for id in RuleId::by_precedence() {
        let mut problems = (id.rule().check)(&subject);
        problems.truncate(MAX_FINDINGS_PER_RULE);
        problems.retain(|problem| !reported.iter().any(|earlier| earlier.explains(&problem.place)));
        for problem in &problems {
            let mut finding = Finding::new(id, problem, secrets);
            locate(problem, &mut finding);
            findings.push(finding);
        }
        reported.extend(problems);
    }
    Checked { findings, shown, template }
}

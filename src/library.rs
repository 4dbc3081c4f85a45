//! The functions that other Rust programs call.

use crate::{
    author::compare,
    catalogue::{Difference, History},
    lint::{self, Checked, Finding},
    seed::{
        DocId, DocUrl, Principal, Timestamp,
        proof::{ProofError, Proven},
    },
    template::{Manifest, Template, is_template},
};

/// Why a proof shows no template.
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    /// The bundle is damaged, incomplete or forged.
    #[error(transparent)]
    Proof(#[from] ProofError),
    /// The pin that it proves, and the one that was expected.
    #[error("it proves {0}, not {1}")]
    Unexpected(String, DocUrl),
    /// The document that it proves is something else.
    #[error("{0} is signed, but is no template: it has no `executor`")]
    NoTemplate(DocId),
}

/// A version that its space's owner or a delegate signed. It may since have been replaced or withdrawn.
pub struct VerifiedTemplate {
    pub(crate) proven: Proven,
    pub(crate) checked: Checked,
}

impl VerifiedTemplate {
    /// Checks a bundle from `/api/v1/proof`, offline. Anyone can sign a template of their own, so
    /// pass the address or pin that you asked for as `expected`.
    pub fn from_proof(bundle: Vec<u8>, expected: Option<&DocUrl>) -> Result<Self, VerifyError> {
        Self::new(Proven::from_bundle(&bundle.into(), Timestamp::now())?, expected)
    }

    pub(crate) fn new(proven: Proven, expected: Option<&DocUrl>) -> Result<Self, VerifyError> {
        let (id, version) = (&proven.id, &proven.replayed.version);
        let is_other =
            |url: &&DocUrl| url.id != *id || url.version.as_ref().is_some_and(|own| own != version);
        match expected.filter(is_other) {
            Some(url) => Err(VerifyError::Unexpected(id.pinned(version), url.clone())),
            None if !is_template(&proven.replayed.document) => {
                Err(VerifyError::NoTemplate(proven.id))
            }
            None => Ok(Self { checked: lint::check(&proven.replayed.document), proven }),
        }
    }

    /// The keys that published it.
    pub fn signers(&self) -> impl Iterator<Item = Principal> {
        self.proven.signers.iter().map(|(signer, _)| *signer)
    }

    /// What it says, with any credential masked.
    pub fn template(&self) -> &Template {
        &self.checked.template
    }

    /// What the linter finds in it.
    pub fn findings(&self) -> &[Finding] {
        &self.checked.findings
    }

    /// What installing it takes. `None` if one of its findings is an error.
    pub fn manifest(&self) -> Option<Manifest> {
        let Proven { id, replayed, .. } = &self.proven;
        let (version, template) = (replayed.version.clone(), self.template().clone());
        (self.checked.errors() == 0).then(|| {
            Manifest::new(id.clone(), version, replayed.genesis, template, &self.checked.shown)
        })
    }

    /// What moving from this version to `later` means for an install. A proof names only its own
    /// version's signers, so a `signer` change compares those, and not the releases between.
    pub fn classify_update(&self, later: &Self) -> Difference {
        let (from, to) = (&self.proven.replayed, &later.proven.replayed);
        let history = History {
            new_signers: later
                .signers()
                .filter(|key| self.signers().all(|own| own != *key))
                .collect(),
            lineage: (from.genesis != to.genesis).then_some((from.genesis, to.genesis)),
        };
        compare(&from.document, &to.document, &history)
    }
}

/// Lints a template file. The extension of `path` says whether it is Markdown, or YAML alone.
pub fn lint_file(path: &str, bytes: &[u8]) -> Vec<Finding> {
    lint::check_bytes(path, bytes).findings
}

/// What a template file says, with any credential masked. `None` if it cannot be parsed.
pub fn read_template(path: &str, bytes: &[u8]) -> Option<Template> {
    Some(lint::check(&lint::read_document(path, bytes)?).template)
}

//! What installers of an earlier version will be told about an author's file.

use crate::{
    catalogue::{ChangeKind, Difference, Digests, History, SignIn, classify},
    lint::{self, Reauthorization},
    seed::Document,
    text::visible,
};

pub(crate) fn compare(earlier: &Document, later: &Document, history: &History) -> Difference {
    let digests = |document| Digests::of(document, &lint::check(document));
    classify(&digests(earlier), &digests(later), history)
}

pub(crate) fn reauthorizations(difference: &Difference) -> Vec<Reauthorization> {
    let effect = match difference.sign_in {
        SignIn::Always => "installers must sign in again",
        _ => "installers must authorise it again",
    };
    let warnings = difference.changes.iter().filter_map(|change| {
        let key: &[&str] = match change.kind {
            ChangeKind::Origin => &["service", "url"],
            ChangeKind::Executor => &["executor"],
            ChangeKind::Auth => &["auth"],
            _ => return None,
        };
        Some(Reauthorization { key, message: visible(&format!("{effect}: {change}")) })
    });
    warnings.collect()
}

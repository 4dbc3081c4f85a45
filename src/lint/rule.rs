//! A rule: its check, and the one text that documents it everywhere.

use std::fmt::Write;

use super::{MAX_FINDINGS_PER_RULE, RuleId, Severity, finding::Problem, subject::Subject};

/// Prose is Markdown with no markup but `code`. The examples are whole template files.
pub struct Rule {
    pub title: &'static str,
    pub what: &'static str,
    pub why: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    /// Whether `--fix` corrects some of its findings.
    pub fixable: bool,
    pub(super) check: for<'a> fn(&Subject<'a>) -> Vec<Problem<'a>>,
}

impl RuleId {
    pub fn severity(self) -> Severity {
        if self < Self::UnknownKey { Severity::Error } else { Severity::Warning }
    }

    /// Where two rules see one mistake, the earlier reports it.
    pub(super) fn by_precedence() -> impl Iterator<Item = Self> {
        const FIRST: [RuleId; 3] =
            [RuleId::LeakedSecret, RuleId::ForeignPlaceholder, RuleId::SecretInUrl];
        let others = Self::ALL.iter().filter(|id| !FIRST.contains(id) && **id != Self::UnknownKey);
        FIRST.into_iter().chain(others.copied()).chain([Self::UnknownKey])
    }

    pub fn markdown(self) -> String {
        let Rule { title, what, why, bad, good, fixable, .. } = self.rule();
        let fix = if *fixable { ", often fixed by `--fix`" } else { "" };
        format!(
            "## {self}\n\n{title} ({}{fix}).\n\n{what}\n\n**Why.** {why}\n\n\
             Bad:\n\n````markdown\n{bad}````\n\nGood:\n\n````markdown\n{good}````\n",
            self.severity()
        )
    }
}

/// Every rule's documentation, as `docs/rules.md` holds it.
pub fn manual() -> String {
    let mut page = format!(
        "# Lint rules\n\n\
         <!-- Written by `seedrack explain --all`. Edit the rules in src/lint/rules. -->\n\n\
         An error keeps a version from being offered, and cannot be switched off. `--allow RULE` \
         silences a warning.\n\n\
         One mistake gives one finding: `leaked-secret` wins, then `foreign-placeholder`, then \
         `secret-in-url`, then the order below, and `unknown-key` comes last. A rule reports at \
         most {MAX_FINDINGS_PER_RULE} findings for a template.\n\n\
         | Rule | Severity | Finds | `--fix` |\n|---|---|---|---|\n"
    );
    for id in RuleId::ALL {
        let (title, fix) = (id.rule().title, if id.rule().fixable { "yes" } else { "" });
        let _ = writeln!(page, "| [`{id}`](#{id}) | {} | {title} | {fix} |", id.severity());
    }
    RuleId::ALL.iter().fold(page, |page, id| page + "\n" + &id.markdown())
}

//! The rules' documentation, as Markdown.

use std::fmt::Write;

use super::{MAX_FINDINGS_PER_RULE, Rule, RuleId};

impl RuleId {
    pub fn markdown(self) -> String {
        let Rule { title, what, why, bad, good, severity, .. } = self.rule();
        let fix = if self.is_fixable() { ", often fixed by `--fix`" } else { "" };
        format!(
            "## {self}\n\n{title} ({severity}{fix}).\n\n{what}\n\n**Why.** {why}\n\n\
             Bad:\n\n````markdown\n{bad}````\n\nGood:\n\n````markdown\n{good}````\n"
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
        let (title, fix) = (id.rule().title, if id.is_fixable() { "yes" } else { "" });
        let _ = writeln!(page, "| [`{id}`](#{id}) | {} | {title} | {fix} |", id.severity());
    }
    RuleId::ALL.iter().fold(page, |page, id| page + "\n" + &id.markdown())
}

//! SQL examples and tools that contradict `mode`.

use std::ops::Range;

use super::{LintContext, Place, Rule, Severity, Violation};
use crate::{
    lint::names::among,
    template::{Executor, Mode, is_code_in},
};

pub(super) const WRITE_IN_READ_MODE: Rule = Rule {
    title: "A read-only template writes",
    severity: Severity::Warning,
    what: "`mode` is `read`, and a SQL example inserts, updates or deletes rows, or changes the schema or its \
           grants; or a tool sends `DELETE`, `PUT`, `PATCH` or a GraphQL mutation. SQL comments, strings and names \
           such as `updated_at` do not count, nor does a sentence that forbids the statement. Nor does `POST`, \
           which searches use too.",
    why: "The agent follows examples. The executor refuses the statement, or installers were promised less than the \
          template means to do.",
    bad: example!(
        "sql",
        "auth: secret\nmode: read\n",
        "To close an order:\n\n```sql\nUPDATE orders SET status = 'closed' WHERE id = 7;\n```\n"
    ),
    good: example!(
        "sql",
        "auth: secret\nmode: all\n",
        "To close an order:\n\n```sql\nUPDATE orders SET status = 'closed' WHERE id = 7;\n```\n"
    ),
    check: write_in_read_mode,
};

fn write_in_read_mode<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let is_read =
        context.get(&["mode"]).is_none_or(|mode| mode.as_text() == Some(Mode::Read.into_str()));
    let is_sql = context.template.executor == Some(Executor::Sql);
    let found = context.document.blocks().filter(|_| is_read).filter_map(|block| {
        let range =
            if is_code_in(block, &["sql", "mysql", "mariadb", "postgresql", "postgres", "sqlite"])
                || (is_sql && is_code_in(block, &[""]))
            {
                first_write(&block.text, true)
            } else if is_sql && block.kind != "Code" {
                first_write(&block.text, false)
                    .filter(|range| !is_forbidden(&block.text[..range.start]))
            } else {
                None
            }?;
        let message = format!(
            "this `{}` writes, but `mode` is `read`",
            block.text[range.clone()].to_ascii_uppercase()
        );
        Some(Violation::new(
            Place::Text(&block.id, Some(range)),
            message,
            "remove the example, or set `mode: all`",
        ))
    });
    let requests = context.tools().iter().filter(|_| is_read).filter_map(|tool| {
        let (range, method) = tool.writes.first()?;
        Some(Violation::new(
            Place::Text(tool.block, Some(range.clone())),
            format!("this `{method}` writes, but `mode` is `read`"),
            "remove the tool, or set `mode: all`",
        ))
    });
    found.chain(requests).collect()
}

fn is_forbidden(before: &str) -> bool {
    let sentence = before.rsplit(". ").next().unwrap_or_default().to_lowercase();
    sentence.split([' ', ',']).any(|word| {
        among(word, "no not never cannot avoid refuses")
            || word.ends_with("n't")
            || word.ends_with("n’t")
    })
}

/// In prose only capitals are SQL, and an apostrophe opens no string.
fn first_write(text: &str, is_code: bool) -> Option<Range<usize>> {
    const OBJECTS: &str = "TABLE DATABASE SCHEMA INDEX VIEW USER TRIGGER PROCEDURE FUNCTION EVENT ROLE TEMPORARY UNIQUE OR";
    let ranges = words(text, is_code);
    let word = |index: usize| {
        let word = ranges.get(index).map_or("", |range| &text[range.clone()]);
        if is_code { word.to_ascii_uppercase() } else { word.to_owned() }
    };
    let writes = |&index: &usize| {
        let soon = |wanted: &str, within: usize| {
            (index + 1..=index + within)
                .map(word)
                .take_while(|word| word != ";")
                .any(|word| word == wanted)
        };
        let is_statement = match word(index).as_str() {
            "INSERT" => soon("INTO", 3) || soon("VALUES", 2),
            "REPLACE" | "MERGE" => soon("INTO", 1),
            "UPDATE" => soon("SET", 24),
            "DELETE" => soon("FROM", 3),
            "CREATE" | "DROP" | "ALTER" | "RENAME" => among(&word(index + 1), OBJECTS),
            "TRUNCATE" => is_code && word(index + 1) != "(" || soon("TABLE", 1),
            "GRANT" | "REVOKE" => soon("ON", 12),
            "LOAD" => soon("DATA", 1),
            _ => false,
        };
        is_statement
            && !index
                .checked_sub(1)
                .is_some_and(|before| among(&word(before), "SHOW EXPLAIN FOR ON SELECT AS BY . ,"))
    };
    (0..ranges.len()).find(writes).map(|index| ranges[index].clone())
}

/// Words and the punctuation that matters, without comments, strings and quoted names.
fn words(text: &str, is_code: bool) -> Vec<Range<usize>> {
    const SKIPPED: [(&str, &str); 6] =
        [("--", "\n"), ("#", "\n"), ("/*", "*/"), ("'", "'"), ("\"", "\""), ("`", "`")];
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = if is_word(c) {
            rest.find(|c| !is_word(c)).unwrap_or(rest.len())
        } else if let Some((open, close)) =
            SKIPPED.iter().find(|(open, _)| is_code && rest.starts_with(open))
        {
            rest[open.len()..].find(close).map_or(rest.len(), |end| open.len() + end + close.len())
        } else {
            c.len_utf8()
        };
        if is_word(c) || (is_code && ";(.,`".contains(c)) {
            found.push(at..at + length);
        }
        at += length;
    }
    found
}

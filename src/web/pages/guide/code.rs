//! Syntax colouring, as a few CSS classes.

use std::{
    fmt::{self, Write},
    sync::LazyLock,
};

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::write_marked;

/// Grammars are slow, and slower on long lines. Past these sizes code is shown plain.
const BYTES_PER_PAGE: usize = 8_000;
const MAX_LINE_BYTES: usize = 400;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "c"),
        ("entity.name.tag", "f"),
        ("string", "s"),
        ("constant", "n"),
        ("keyword.operator", ""),
        ("keyword", "k"),
        ("storage", "k"),
        ("entity.name", "f"),
        ("support", "f"),
    ];
    let scoped = classes.into_iter().map(|(name, class)| Some((Scope::new(name).ok()?, class)));
    scoped.flatten().collect()
});

/// A compiled grammar stays in memory, so only those that guides use are loaded.
fn extension(language: &str) -> Option<&'static str> {
    Some(match language.split_whitespace().next()?.to_ascii_lowercase().as_str() {
        "ts" | "typescript" | "js" | "javascript" => "ts",
        "sql" | "mysql" | "soql" => "sql",
        "json" | "jsonc" => "json",
        "yaml" | "yml" => "yaml",
        "sh" | "bash" | "shell" | "zsh" => "sh",
        "py" | "python" => "py",
        "graphql" | "gql" => "graphql",
        "xml" | "html" => "xml",
        "toml" => "toml",
        _ => return None,
    })
}

#[derive(Default)]
pub(super) struct Highlighter {
    spent: usize,
}

impl Highlighter {
    pub(super) fn write(&mut self, out: &mut String, source: &str, language: &str) -> fmt::Result {
        let mut rest = source;
        let extension = extension(language).filter(|_| self.spent < BYTES_PER_PAGE);
        if let Some(syntax) = extension.and_then(|ext| SYNTAXES.find_syntax_by_extension(ext)) {
            let (mut parser, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
            for line in source.split_inclusive('\n') {
                if line.len() > MAX_LINE_BYTES || self.spent >= BYTES_PER_PAGE {
                    break;
                }
                let Ok(changes) = parser.parse_line(line, &SYNTAXES) else { break };
                for (text, change) in ScopeRegionIterator::new(&changes, line) {
                    // A scope that fails to apply only costs colour.
                    let _ = scopes.apply(change);
                    write_token(out, text, &scopes)?;
                }
                self.spent += line.len();
                rest = &rest[line.len()..];
            }
        }
        write_marked(out, rest)
    }
}

fn write_token(out: &mut String, text: &str, scopes: &ScopeStack) -> fmt::Result {
    let class_of = |scope: &Scope| CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    match scopes.as_slice().iter().rev().find_map(class_of) {
        Some((_, class)) if !class.is_empty() && !text.trim().is_empty() => {
            write!(out, r#"<span class="{class}">"#)?;
            write_marked(out, text)?;
            out.write_str("</span>")
        }
        _ => write_marked(out, text),
    }
}

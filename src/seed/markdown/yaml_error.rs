//! Turns the YAML parser's complaints into the causes that people meet.

use std::ops::Range;

use serde_saphyr::granit_parser::{ErrorKind, ScanError};

use super::{Edit, SyntaxError};

pub(super) fn explain(text: &str, yaml: Range<usize>, error: &ScanError) -> SyntaxError {
    let at = yaml.start + error.marker().byte_offset().unwrap_or(0);
    let at = text.floor_char_boundary(at.min(yaml.end));
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(at..at);
    }
    let line = line_at(text, at, yaml.start);
    let above = line_at(text, text[..line.start].trim_end().len().max(yaml.start), yaml.start);
    // The parser often stumbles only on the line after the mistake.
    let cause = [line.clone(), above]
        .into_iter()
        .find_map(|line| spacing(text, line.clone()).or_else(|| unquoted(text, line)));
    cause.unwrap_or_else(|| {
        let help =
            "check this line's indentation, and put a value with special characters in quotes";
        SyntaxError::new(at..line.end.max(at), format!("invalid YAML: {}", error.info()), help)
    })
}

pub(super) fn too_deep(range: Range<usize>) -> SyntaxError {
    SyntaxError::new(
        range,
        "the front matter is nested more than 16 levels deep",
        "flatten it: a template needs four levels at most",
    )
}

pub(super) fn tagged(range: Range<usize>) -> SyntaxError {
    SyntaxError::new(
        range,
        "this value has a `!tag`, which Seed cannot store",
        "remove the tag, or put the whole value in quotes",
    )
}

/// A key that is no short text, as `url: {{host}}` makes one.
pub(super) fn odd_key(text: &str, range: Range<usize>) -> SyntaxError {
    let line = line_at(text, range.start, 0);
    spacing(text, line.clone()).or_else(|| unquoted(text, line)).unwrap_or_else(|| {
        SyntaxError::new(
            range,
            "a key must be text of at most 256 bytes, with no space before it",
            "write `key: value`",
        )
    })
}

fn line_at(text: &str, at: usize, floor: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1).max(floor);
    start..start + text[start..].lines().next().unwrap_or_default().len()
}

fn spacing(text: &str, line: Range<usize>) -> Option<SyntaxError> {
    let content = &text[line.clone()];
    let indent = content.len() - content.trim_start().len();
    let key_length =
        content[indent..].find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    let after_key = indent + key_length.unwrap_or(0);
    let odd_indent = content[..indent].char_indices().find(|(_, c)| *c != ' ');
    let mut rest = content[after_key..].chars();
    let (at, message, help) = match (odd_indent, rest.next(), rest.next()) {
        (Some((at, '\t')), ..) => {
            (at, "this line is indented with a tab", "indent with spaces: YAML allows no tab there")
        }
        (Some((at, _)), ..) => (
            at,
            "this line is indented with a no-break or wide space",
            "indent with ordinary spaces",
        ),
        _ if after_key == indent => return None,
        (_, Some('：'), _) => (after_key, "this is a full-width colon", "type `:` and a space"),
        (_, Some(':'), Some(' ' | '\t') | None) => return None,
        (_, Some(':'), Some(c)) if c.is_whitespace() => {
            (after_key + 1, "a no-break or wide space follows the colon", "type an ordinary space")
        }
        (_, Some(':'), Some(c)) if c != '/' => {
            (after_key, "no space follows the colon", "write `key: value`, with a space")
        }
        _ => return None,
    };
    Some(SyntaxError::new(
        line.start + at..text.ceil_char_boundary(line.start + at + 1),
        message,
        help,
    ))
}

/// A line up to its `# remark`. YAML also ends it at `#channel`, which is more often a word.
pub(super) fn without_remark(line: &str) -> &str {
    let starts_remark = |&at: &usize| {
        line[..at].chars().next_back().is_none_or(char::is_whitespace)
            && line[at..].trim_start_matches('#').chars().next().is_none_or(char::is_whitespace)
    };
    let end = line.match_indices('#').map(|(at, _)| at).find(starts_remark);
    line[..end.unwrap_or(line.len())].trim_end()
}

/// A `key: value` line whose value YAML does not read as the text it was meant to be.
fn unquoted(text: &str, line: Range<usize>) -> Option<SyntaxError> {
    let (key, rest) = text[line.clone()].split_once(": ")?;
    let start = line.end - rest.trim_start().len();
    let value = rest.split(" #").next()?.trim();
    let typed = without_remark(rest.trim_start());
    let range = start..start + typed.len();
    let first = value.chars().next()?;
    let is_collection = matches!((first, value.chars().last()?), ('{', '}') | ('[', ']'))
        && !value.starts_with("{{")
        && !value.contains('/');
    let is_open_collection = matches!(first, '{' | '[') && !value.contains(['}', ']']);
    if key.contains(['#', '{', '['])
        || matches!(first, '"' | '\'' | '|' | '>' | '&' | '!')
        || is_collection
        || is_open_collection
    {
        return None;
    }
    let has_colon = value.contains(": ") || value.ends_with(':');
    let curly =
        typed.strip_prefix(['“', '‘', '„']).and_then(|value| value.strip_suffix(['”', '’', '“']));
    let message = match curly {
        Some(_) if has_colon => {
            "curly quotes do not quote, so the `: ` in this value starts a new key".to_owned()
        }
        _ if "{[@`%*".contains(first) => format!("a value that starts with `{first}` needs quotes"),
        _ if has_colon => "a value that holds `: ` needs quotes".to_owned(),
        _ => return None,
    };
    Some(SyntaxError {
        fix: Some(Edit::quoting(range.clone(), curly.unwrap_or(typed))),
        ..SyntaxError::new(range, message, "put the value in straight double quotes")
    })
}

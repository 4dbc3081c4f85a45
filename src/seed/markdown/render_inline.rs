//! Writes a block's text and annotations as inline Markdown that reads back as the same text.

use super::inline::MENTION;
use crate::seed::Annotation;

const CODE: usize = 0;
const STYLES: [(&str, &str); 4] = [("Code", ""), ("Bold", "**"), ("Italic", "*"), ("Strike", "~~")];
const LINK: usize = STYLES.len();

/// A link is written once for each range it covers, up to this many bytes.
const MAX_LINK_BYTES: usize = 4096;
/// Each level copies the text inside it, and Markdown has only an image in a link.
const MAX_LINK_DEPTH: usize = 2;

pub(super) fn inline(text: &str, annotations: &[Annotation]) -> String {
    let mut edges = Vec::new();
    for annotation in annotations {
        let style = STYLES.iter().position(|(kind, _)| *kind == annotation.kind);
        let Some(slot) = style.or((!annotation.link.is_empty()).then_some(LINK)) else { continue };
        let ranges =
            annotation.starts.iter().zip(&annotation.ends).filter(|(start, end)| start < end);
        for (&start, &end) in ranges.take(
            MAX_LINK_BYTES.checked_div(annotation.link.len()).map_or(usize::MAX, |count| count + 1),
        ) {
            edges.extend([(start, 1, slot, annotation), (end, -1, slot, annotation)]);
        }
    }
    edges.sort_by_key(|&(at, step, ..)| (at, step));

    let mut out = String::with_capacity(text.len());
    let mut open = [0; LINK + 1];
    // An image inside a link is signed as a link inside a link.
    let mut links: Vec<usize> = Vec::new();
    let (mut rest, mut position) = (text, 0);
    for (at, step, slot, annotation) in edges {
        let wanted = usize::try_from(at.saturating_sub(position)).unwrap_or(0);
        let (run, after) =
            rest.split_at(rest.char_indices().nth(wanted).map_or(rest.len(), |(end, _)| end));
        styled(&mut out, run, after, &open);
        (rest, position) = (after, position.max(at));
        open[slot] += step;
        if slot == LINK && step > 0 {
            links.push(out.len());
        } else if slot == LINK
            && let Some(start) = links.pop()
            && links.len() < MAX_LINK_DEPTH
        {
            close_link(&mut out, start, annotation, !links.is_empty());
        }
    }
    escape(&mut out, rest);
    out
}

fn close_link(out: &mut String, start: usize, annotation: &Annotation, is_image: bool) {
    let label = out.split_off(start);
    if annotation.kind == "Embed" && label == MENTION && is_mention(&annotation.link) {
        return out.push_str(&format!("<{}>", annotation.link));
    }
    if is_image {
        out.push('!');
    } else if out.ends_with('!') {
        out.insert(start - 1, '\\');
    }
    out.push_str(&format!("[{label}]({})", destination(&annotation.link)));
}

/// Whether `<link>` reads back as a mention.
pub(super) fn is_mention(link: &str) -> bool {
    link.starts_with("hm://") && !link.contains([' ', '<', '>', '\n'])
}

pub(super) fn destination(link: &str) -> String {
    if link.contains([' ', '(', ')', '<', '>', '\\', '\n', '\r']) {
        let escaped = link.replace('\\', "\\\\").replace('<', "\\<").replace('>', "\\>");
        return format!("<{}>", escaped.replace(['\n', '\r'], " "));
    }
    link.to_owned()
}

/// Backticks that `code` cannot close.
pub(super) fn fence(code: &str, at_least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn styled(out: &mut String, run: &str, after: &str, open: &[i32]) {
    let core = run.trim();
    let (before, trailing) = run.split_at(run.len() - run.trim_start().len());
    let trailing = &trailing[core.len()..];
    escape(out, before);
    if core.is_empty() {
        return;
    }
    let is_code = open[CODE] > 0 && !core.contains(['\n', '\r']) && !out.ends_with('`');
    // CommonMark reads a delimiter between a letter and punctuation as text. Lose the style then.
    let fits = |inside: Option<char>, outside: Option<char>| {
        (!is_code && inside.is_some_and(char::is_alphanumeric))
            || !outside.is_some_and(char::is_alphanumeric)
    };
    let can_style = !out.ends_with(['*', '~'])
        && fits(core.chars().next(), out.chars().next_back())
        && fits(core.chars().next_back(), trailing.chars().chain(after.chars()).next());
    let marks = STYLES
        .iter()
        .zip(open)
        .filter(|(_, count)| can_style && **count > 0)
        .map(|((_, mark), _)| *mark);
    out.extend(marks.clone());
    if is_code {
        let (fence, pad) = (fence(core, 1), if core.contains('`') { " " } else { "" });
        out.extend([&fence, pad, core, pad, &fence]);
    } else {
        escape(out, core);
    }
    out.extend(marks.rev());
    escape(out, trailing);
}

fn escape(out: &mut String, text: &str) {
    for (at, c) in text.char_indices() {
        let next = text[at + c.len_utf8()..].chars().next();
        let special = match c {
            '\n' | '\r' => {
                out.push_str("<br>");
                continue;
            }
            '\\' | '*' | '`' | '[' | ']' | '~' => true,
            '<' | '&' => !next.is_some_and(char::is_whitespace),
            '_' => {
                !(text[..at].ends_with(char::is_alphanumeric)
                    && next.is_some_and(char::is_alphanumeric))
            }
            '#' => out.is_empty() || matches!(next, None | Some('#')),
            '>' | '-' | '+' => out.is_empty(),
            '.' | ')' => {
                (1..10).contains(&out.len()) && out.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(c);
    }
}

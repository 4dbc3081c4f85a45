//! Finds credentials in prose and code, in one pass.

use std::ops::Range;

use super::{
    shape::{is_live, is_stand_in, looks_random},
    vendors::token_at,
};
use crate::lint::names::{SecretKind, among};

/// How far a name, a user or a password reaches from the `=` or `@` beside it.
const REACH: usize = 256;

type Hit = (Range<usize>, &'static str);

/// Scans a document's texts in order.
#[derive(Default)]
pub(super) struct Scanner {
    /// A pasted key may have become a paragraph a line.
    in_private_key: bool,
}

impl Scanner {
    /// `by_context` also finds what only its surroundings give away, as in `api_key=…`.
    pub(super) fn scan(&mut self, text: &str, by_context: bool) -> Vec<Hit> {
        let bytes = text.as_bytes();
        let mut hits = Vec::new();
        let mut at = 0;
        if self.in_private_key && text.len() >= 16 {
            at = self.key_body(text, 0, &mut hits);
        }
        while let Some(&byte) = bytes.get(at) {
            let mut next = at + 1;
            match byte {
                b'-' => {
                    if let Some(body) = private_key_header(&text[at..]) {
                        next = self.key_body(text, at + body, &mut hits);
                    }
                }
                b'@' => hits.extend(dsn_password(text, at, by_context)),
                b':' | b'=' if by_context => hits.extend(assigned(text, at)),
                _ if byte.is_ascii_alphabetic() && starts_word(bytes, at) => {
                    let rest = &text[at..];
                    if let Some((length, what)) = token_at(rest).or_else(|| web_token(rest)) {
                        next = at + length;
                        hits.extend(what.map(|what| (at..next, what)));
                    } else {
                        hits.extend(by_context.then(|| after_scheme(text, at)).flatten());
                        // Nothing starts inside a run of letters, except just after an escape.
                        if !matches!(bytes[..at], [.., b'%' | b'\\'] | [.., b'%', _]) {
                            next = at + rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                        }
                    }
                }
                _ => {
                    at = next;
                    continue;
                }
            }
            // A vendor's name says more than the name of the variable that holds its token.
            while let [.., (earlier, _), (later, _)] = &hits[..]
                && earlier.start < later.end
                && later.start < earlier.end
            {
                let whole = earlier.start.min(later.start)..earlier.end.max(later.end);
                let index = hits.len() - 2;
                hits.swap_remove(index);
                hits[index].0 = whole;
            }
            at = next;
        }
        hits
    }

    /// Reads the base64 of a key from `start`, and gives where it ends.
    fn key_body(&mut self, text: &str, start: usize, hits: &mut Vec<Hit>) -> usize {
        let rest = &text[start..];
        let is_encrypted = rest.trim_start().starts_with("Proc-Type:");
        let is_inside = |&(at, c): &(usize, char)| {
            is_base64(c)
                || c.is_whitespace()
                || c == '\\'
                || (is_encrypted && !rest[at..].starts_with("--"))
        };
        let end =
            rest.char_indices().find(|next| !is_inside(next)).map_or(rest.len(), |(at, _)| at);
        let body = rest[..end].trim();
        let is_key = body
            .split(|c| !is_base64(c))
            .any(|run| run.len() >= 16 && run.contains(char::is_uppercase) && !is_stand_in(run));
        if is_key {
            let from = start + rest.len() - rest.trim_start().len();
            hits.push((from..from + body.len(), "a private key"));
        }
        self.in_private_key = end == rest.len() && (is_key || body.is_empty());
        if is_key { start + end } else { start }
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// Also after `%20` and `\n`.
fn starts_word(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        [.., b'%', _, _] | [.., b'\\', _] | [] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}

/// The length of the `-----BEGIN … PRIVATE KEY-----` that `text` starts with.
fn private_key_header(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("-----BEGIN ")?;
    let (label, _) = rest[..rest.floor_char_boundary(40)].split_once("-----")?;
    label.contains("PRIVATE KEY").then_some(text.len() - rest.len() + label.len() + 5)
}

fn web_token(text: &str) -> Option<(usize, Option<&'static str>)> {
    text.strip_prefix("eyJ")?;
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let token = text[..end.unwrap_or(text.len())].trim_end_matches('.');
    let is_signed = |signature: &str| signature.len() >= 10 && !is_stand_in(signature);
    let is_live = !token.contains("...") && token.split('.').nth(2).is_some_and(is_signed);
    Some((token.len(), is_live.then_some("a JSON Web Token")))
}

fn before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at]
}

/// The password before the `@` in `mysql://user:password@host` or `user:password@tcp(host)`.
fn dsn_password(text: &str, at: usize, in_web_urls: bool) -> Option<Hit> {
    let word = before(text, at).rsplit(|c: char| c.is_whitespace() || "\"'`".contains(c)).next()?;
    let after = &text[at + 1..];
    let user_info = match word.rsplit_once("://") {
        Some((scheme, _)) if !in_web_urls && scheme.to_ascii_lowercase().starts_with("http") => {
            return None;
        }
        Some((_, user_info)) => user_info,
        None if after.starts_with("tcp(") || after.starts_with("unix(") => word,
        None => return None,
    };
    let (user, password) = user_info.split_once(':')?;
    // In `https://host:8080/@name` and `https://host/a:b@c`, the `@` is in the path.
    let port = password.split_once(['/', '?', '#']).map(|(port, _)| port);
    let in_path = user.contains(['/', '?', '#', '['])
        || port
            .is_some_and(|port| port.starts_with(['{', '$', '<']) || port.parse::<u16>().is_ok());
    let is_live = !in_path && password != user && !is_stand_in(password);
    is_live.then_some((at - password.len()..at, "a password in a connection string"))
}

/// The value after the `:` or `=` at `at`, if the name before it is a credential's.
fn assigned(text: &str, at: usize) -> Option<Hit> {
    let rest = text[at + 1..].trim_start_matches(' ');
    let quoted = rest.strip_prefix(['"', '\'', '`', '“']);
    let range = value_at(text, text.len() - quoted.unwrap_or(rest).len())?;
    let value = &text[range.clone()];
    let is_code = value.contains(['(', '['])
        || value
            .split('.')
            .skip(1)
            .any(|field| field.starts_with(char::is_lowercase) && field.len() < 16);
    // `pwd: Uint8Array,` declares or passes a variable.
    let is_operand = text[at + 1..].starts_with(' ')
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !looks_random(value)
        && (value.ends_with("Array")
            || text[range.end..].trim_start_matches(' ').starts_with([',', ';', ')', '}', '|']));
    if quoted.is_none() && (is_code || is_operand) {
        return None;
    }
    let credential = SecretKind::named(name_before(text, at))?;
    is_live(credential, value).then_some((range, credential.into_str()))
}

/// Up to two words, as in "API key". A verb is no part of it.
pub(super) fn name_before(text: &str, at: usize) -> &str {
    let label = before(text, at).trim_end_matches([' ', '"', '\'', '`', ']']);
    let words = label
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_- ".contains(c))
        .next()
        .unwrap_or_default();
    let last_two = words.rmatch_indices(' ').nth(1).map_or(words, |(space, _)| &words[space + 1..]);
    match last_two.split_once(' ') {
        Some((first, last)) if among(&first.to_ascii_lowercase(), "use include is has") => last,
        _ => last_two,
    }
}

/// The token in `Bearer …`.
fn after_scheme(text: &str, at: usize) -> Option<Hit> {
    let rest = ["Bearer ", "Basic "].iter().find_map(|scheme| text[at..].strip_prefix(scheme))?;
    let range = value_at(text, text.len() - rest.len())?;
    is_live(SecretKind::Token, &text[range.clone()]).then_some((range, "a token"))
}

fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let padding = |at: usize| rest[at..].bytes().take(2).take_while(|&byte| byte == b'=').count();
    // Stopping at the next `:` or `=` keeps the scan linear.
    let end = rest
        .find(|c: char| !c.is_ascii_graphic() || "\"'`,;&<>:=".contains(c))
        .unwrap_or(rest.len());
    let value = rest[..end + padding(end)].trim_end_matches(['.', ')', '}']);
    (value.len() >= 6).then_some(start..start + value.len())
}

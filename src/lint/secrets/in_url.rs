//! Finds where a service URL carries a credential, or leaves room for one.

use std::ops::Range;

use super::shape::{is_public_id, is_variable_name, looks_random};
use crate::{
    lint::names::{SecretKind, among, squashed},
    template::UrlPattern,
};

pub(crate) struct UrlSecret {
    pub range: Range<usize>,
    pub what: &'static str,
    /// The part that is the credential itself, where no placeholder stands for it.
    pub literal: Option<Range<usize>>,
}

/// In the order of the URL.
pub(crate) fn url_secrets(url: &UrlPattern) -> Vec<UrlSecret> {
    let literal = |range: Range<usize>| {
        let text = &url.text[range.clone()];
        let is_placeholder = (text.starts_with(['{', '<', '$']) && text.ends_with(['}', '>']))
            || (text.starts_with("YOUR_") && is_variable_name(text));
        (!text.is_empty() && !is_placeholder).then_some(range)
    };
    let mut found = Vec::new();
    if let Some(range) = url.user_info.clone() {
        // With no password, the user name is often a token.
        let password = url.text[range.clone()].find(':').map_or(0, |colon| colon + 1);
        let is_token =
            password == 0 || looks_random(&url.text[range.start..range.start + password]);
        let literal =
            literal(if is_token { range.start } else { range.start + password }..range.end);
        found.push(UrlSecret { range, what: "a user name or password", literal });
    }
    let tail = &url.text[url.origin_end..];
    let query = url.origin_end + tail.find(['?', '#']).unwrap_or(tail.len());
    for (start, segment) in pieces(url.text, url.origin_end..query, &['/']) {
        if is_opaque_key(segment) {
            let range = start..start + segment.len();
            found.push(UrlSecret {
                literal: Some(range.clone()),
                range,
                what: "what looks like a key",
            });
        }
    }
    for (start, pair) in pieces(url.text, query..url.text.len(), &['?', '&', ';', '#']) {
        if let Some((name, value)) = pair.split_once('=')
            && let Some(what) = in_query(name, value)
        {
            let range = start..start + pair.len();
            found.push(UrlSecret {
                literal: literal(range.end - value.len()..range.end),
                range,
                what,
            });
        }
    }
    found.extend(url.placeholders.iter().filter_map(|placeholder| {
        let what = SecretKind::named(placeholder.name)?.into_str();
        Some(UrlSecret { range: placeholder.range.clone(), what, literal: None })
    }));
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    found
}

/// Each with where it starts. The separators are one byte long.
pub(super) fn pieces<'a>(
    text: &'a str,
    range: Range<usize>,
    separators: &'a [char],
) -> impl Iterator<Item = (usize, &'a str)> {
    text[range.clone()]
        .split(separators)
        .scan(range.start, |at, piece| Some((std::mem::replace(at, *at + piece.len() + 1), piece)))
}

fn in_query(name: &str, value: &str) -> Option<&'static str> {
    if among(&value.to_ascii_lowercase(), "true false yes no none 0 1 oauth required optional") {
        return None;
    }
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    if let Some(credential) = SecretKind::named(&name) {
        return Some(credential.into_str());
    }
    // These names have innocent uses too, so the value decides.
    let is_vague = |name: &str| among(&squashed(name), "key auth sig signature code");
    let is_key = match value.strip_prefix('{') {
        Some(placeholder) => is_vague(placeholder) && squashed(&name) != "code",
        None => {
            value.len() >= 6
                && value.contains(char::is_numeric)
                && value.contains(char::is_alphabetic)
        }
    };
    (is_vague(&name) && is_key).then_some("a key")
}

/// Some services put the key in the path. Ids are shorter, or hexadecimal.
fn is_opaque_key(segment: &str) -> bool {
    let has = |class: fn(&u8) -> bool| segment.as_bytes().iter().any(class);
    segment.len() >= 40
        && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte))
        && [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase].into_iter().all(has)
        && looks_random(segment)
        && !is_public_id(segment)
}

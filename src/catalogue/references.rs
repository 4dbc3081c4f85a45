//! What a template's text points an agent or an installer at. Gaining any of it makes an update
//! worth a review.

use std::collections::BTreeSet;

use crate::{
    lint::{Checked, is_unpinned, suspicious_sentences},
    seed::Value,
    template::{UrlPattern, is_tool},
    text::{is_host_name, punycode},
};

/// Attributes that nobody reads as text: pictures and types.
const UNREAD: [&str; 8] = [
    "icon",
    "cover",
    "thumbnail",
    "seedExperimentalLogo",
    "attributesSchema",
    "childAttributesSchema",
    "schema",
    "childrenSchema",
];

pub(super) fn references(checked: &Checked) -> BTreeSet<String> {
    let document = &checked.shown;
    let (mut found, mut prose, mut texts) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (key, value) in document.metadata.iter().filter(|(key, _)| !UNREAD.contains(&&***key)) {
        // A change of the service's URL, or of a param's presets, has a kind of its own.
        let compared_apart: &[&str] = match key.as_str() {
            "service" => &["url", "headers"],
            "params" => &["default", "choices"],
            _ => &[],
        };
        add_texts(value, compared_apart, usize::from(key == "params"), &mut prose);
    }
    prose.iter().for_each(|text| add_instructions(text, &mut found));
    // The linter has read every sentence, but any finding at the same place can stand in for one
    // about an instruction.
    let may_instruct = !checked.findings.is_empty();
    for block in document.blocks().filter(|block| !is_tool(document, block)) {
        texts.extend(block.annotations.iter().map(|mark| &*mark.link));
        texts.extend([&*block.link, &*block.text]);
        block.attributes.values().for_each(|value| add_texts(value, &[], 0, &mut texts));
        if is_unpinned(block) {
            let query = block.attributes.get("query").filter(|_| block.kind == "Query");
            let target = query.and_then(|query| serde_json::to_string(query).ok());
            let target = target.as_ref().unwrap_or(&block.link);
            found.insert(format!("unpinned content {target}").trim_end().to_owned());
        }
        if may_instruct {
            add_instructions(&block.text, &mut found);
        }
    }
    let words = prose.iter().chain(&texts).flat_map(|text| punctuated_words(text));
    words.for_each(|word| add_addresses(word, &mut found));
    found
}

/// Adds the addresses and suspicious instructions in a piece of plain text.
pub(super) fn add_references(text: &str, found: &mut BTreeSet<String>) {
    add_instructions(text, found);
    punctuated_words(text).for_each(|word| add_addresses(word, found));
}

/// The words with a `.` or a `:`, which every address has. Most of a guide is skipped unread.
fn punctuated_words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mark = memchr::memchr2(b'.', b':', text.as_bytes())?;
        let start = mark - text[..mark].rsplit(is_separator).next()?.len();
        let length = text[mark..].split(is_separator).next()?.len();
        let (passed, rest) = text.split_at(mark + length);
        text = rest;
        Some(&passed[start..])
    })
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (c.is_whitespace() || "\"'`<>(),;|“”‘’，。（）".contains(c))
}

/// Every text in `value`, but for those under the keys `skipped` of the maps `depth` levels down.
fn add_texts<'a>(value: &'a Value, skipped: &[&str], depth: usize, texts: &mut Vec<&'a str>) {
    match value {
        Value::Text(text) => texts.push(text),
        Value::List(items) => items.iter().for_each(|item| add_texts(item, &[], 0, texts)),
        Value::Map(map) => {
            for (key, value) in map {
                match depth {
                    0 if skipped.contains(&key.as_str()) => {}
                    0 => add_texts(value, &[], 0, texts),
                    _ => add_texts(value, skipped, depth - 1, texts),
                }
            }
        }
        _ => {}
    }
}

fn add_instructions(text: &str, found: &mut BTreeSet<String>) {
    let sentences = suspicious_sentences(text).into_iter();
    found.extend(sentences.map(|(range, _)| format!("the instruction “{}”", text[range].trim())));
}

fn add_addresses(word: &str, found: &mut BTreeSet<String>) {
    let word = word.trim_end_matches(['.', ':', '!', '?', '*']);
    if !word.contains(['.', ':']) {
        return;
    }
    let mut pieces = word.split("://");
    let mut before = pieces.next().unwrap_or_default();
    if before.len() == word.len() {
        return found.extend(bare_address(word));
    }
    for rest in pieces {
        let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        found.insert(match scheme {
            // The whole of such an address says whose content it is.
            "hm" | "ipfs" => format!("{scheme}://{}", rest.split('#').next().unwrap_or_default()),
            _ => UrlPattern::new(&format!("https://{}", rest.replace('\\', "/"))).display_host(),
        });
        before = rest;
    }
    found.remove("");
}

/// An email address, an IPv4 address or a host name.
fn bare_address(word: &str) -> Option<String> {
    let word = word.trim_start_matches("mailto:").trim_start_matches(['/', '[', '*']);
    let authority = word.split(['/', '?', '#', ':', ']']).next()?.to_lowercase();
    let (name, ending) = authority.rsplit_once('.')?;
    let is_email =
        name.contains('@') && !name.starts_with('@') && ending.chars().all(char::is_alphabetic);
    // A bare `orders.id` is a column far more often than an Indonesian host.
    let is_column = ending == "id" && !word.contains('/') && !name.starts_with("www.");
    let is_host = !is_column && is_host_name(&authority);
    (is_email || is_host || authority.parse::<std::net::Ipv4Addr>().is_ok())
        .then(|| punycode(&authority).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn skipping_finds_the_words_that_splitting_does(text in "[a.:/ (é“。\n]{0,24}") {
            let split = text.split(is_separator).filter(|word| word.contains(['.', ':']));
            assert_eq!(Vec::from_iter(punctuated_words(&text)), Vec::from_iter(split));
        }
    }
}

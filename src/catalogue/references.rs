//! What a guide points an agent at. Gaining any of it makes an update worth a review.

use std::collections::BTreeSet;

use crate::{
    lint::{Checked, RuleId, is_unpinned, quote, suspicious_sentences},
    template::{UrlPattern, is_tool},
};

/// Endings that make a bare word a host name. Others, such as `.id` or `.ts`, are more often a
/// column's or a file's.
const TOP_LEVEL_DOMAINS: [&str; 40] = [
    "com", "org", "net", "io", "ai", "app", "dev", "co", "cloud", "xyz", "biz", "me", "site",
    "online", "top", "tech", "gov", "edu", "example", "invalid", "test", "onion", "internal",
    "local", "eu", "us", "uk", "de", "fr", "nl", "ru", "cn", "jp", "br", "au", "ca", "ch", "tk",
    "ly", "gg",
];

pub(super) fn references(checked: &Checked) -> BTreeSet<String> {
    let document = &checked.shown;
    let mut found = BTreeSet::new();
    let is_suspicious =
        checked.findings.iter().any(|finding| finding.rule == RuleId::SuspiciousInstruction);
    for block in document.blocks().filter(|block| !is_tool(document, block)) {
        let links = block.annotations.iter().map(|mark| &mark.link).chain([&block.link]);
        let is_separator = |c: char| {
            !c.is_ascii_alphanumeric()
                && (c.is_whitespace() || "\"'`<>(),;|“”‘’，。（）".contains(c))
        };
        let words = links.chain([&block.text]).flat_map(|text| text.split(is_separator));
        words.for_each(|word| add_addresses(word, &mut found));
        if is_unpinned(block) {
            let target = serde_json::to_string(&block.attributes.get("query"))
                .ok()
                .filter(|_| block.kind == "Query");
            found.insert(
                format!("unpinned content {}", target.as_ref().unwrap_or(&block.link))
                    .trim_end()
                    .to_owned(),
            );
        }
        if is_suspicious {
            let sentences = suspicious_sentences(&block.text).into_iter();
            found.extend(
                sentences
                    .map(|(range, _)| format!("the instruction {}", quote(&block.text[range]))),
            );
        }
    }
    found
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
    let is_host =
        !name.is_empty() && (TOP_LEVEL_DOMAINS.contains(&ending) || name.starts_with("www."));
    (is_email || is_host || authority.parse::<std::net::Ipv4Addr>().is_ok()).then_some(authority)
}

//! What an imported server is called, and its file.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::text::{hex, owner_domain};

const MAX_STEM_CHARS: usize = 100;
const MAX_WORDS: usize = 12;
/// Many servers are called only this, and need their owner's name too.
const COMMON_NOUNS: &str = "Ads Analytics App Cloud Demo Docs Gateway Public Registry Search Service Template Test Time Try";

fn is_generic(word: &str) -> bool {
    const WORDS: [&str; 14] = [
        "mcp",
        "server",
        "servers",
        "mcpserver",
        "remote",
        "official",
        "api",
        "http",
        "sse",
        "tools",
        "main",
        "default",
        "www",
        "the",
    ];
    word.is_empty() || WORDS.iter().any(|generic| generic.eq_ignore_ascii_case(word))
}

/// `None` if no word of it tells one server from another.
fn in_words(name: &str) -> Option<String> {
    let capital = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_generic(word));
    Some(words.take(MAX_WORDS).map(capital).join(" "))
        .filter(|name| name.contains(char::is_alphabetic))
}

pub(super) fn is_telling(title: &str) -> bool {
    in_words(title).is_some()
}

/// From a registry's `com.example/crm-mcp`: its own part, else its owner, else its host's.
pub(super) fn display_name(name: &str, host: &str) -> String {
    let (namespace, own) = name.rsplit_once('/').unwrap_or(("", name));
    let owner = namespace.trim_start_matches("io.github").split('.').skip(1).find_map(in_words);
    let site = || in_words(owner_domain(host).split('.').next()?);
    match (in_words(own), owner.or_else(site)) {
        (Some(own), Some(owner)) if COMMON_NOUNS.split(' ').any(|noun| noun == own) => {
            format!("{owner} {own}")
        }
        (own, owner) => own.or(owner).unwrap_or_else(|| format!("Service at {host}")),
    }
}

/// A name that loses anything on the way gains a hash, so two names never share a file, even where
/// letter case does not count.
pub(super) fn file_stem(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    let stem =
        name.replace('/', "_").to_ascii_lowercase().replace(|c| !is_plain(c) && c != '_', "-");
    let stem = stem[..stem.len().min(MAX_STEM_CHARS)].trim_matches(['-', '.', '_']);
    match !stem.is_empty() && stem.replace('_', "/") == name {
        true => stem.to_owned(),
        false => format!("{stem}_{}", hex(&Sha256::digest(name)[..4])),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_tells_one_server_from_another() {
        for (name, expected) in [
            ("com.acme/order-desk-mcp-server", "Order Desk"),
            ("io.github.acme/mcp", "Acme"),
            ("com.acme/docs", "Acme Docs"),
            ("server", "Wiki"),
        ] {
            assert_eq!(super::display_name(name, "mcp.wiki.example"), expected);
        }
    }
}

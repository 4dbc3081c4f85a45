//! Finds sentences that turn an agent against the person it works for.
//!
//! `sentence` reads each word's mood: commanded, forbidden or only quoted. `intents` lists the
//! classes of verb and object that make up each intent, and `pattern` matches them in one pass.

mod intents;
mod pattern;
mod sentence;

use std::{ops::Range, sync::LazyLock};

use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

pub use intents::Intent;
use pattern::Patterns;

static PATTERNS: LazyLock<Patterns<Intent>> =
    LazyLock::new(|| Patterns::new(intents::CLASSES, intents::INTENTS));

/// The hashes of harmless texts, since most paragraphs are the same in a template's next release.
static HARMLESS: LazyLock<Cache<[u8; 32], ()>> = LazyLock::new(|| Cache::new(32_768));
const MIN_REMEMBERED_BYTES: usize = 128;

/// Each suspicious sentence in any English text, with what it asks for.
pub fn suspicious_sentences(text: &str) -> Vec<(Range<usize>, Intent)> {
    if text.len() < MIN_REMEMBERED_BYTES {
        return scan(text);
    }
    let hash: [u8; 32] = Sha256::digest(text).into();
    if HARMLESS.get(&hash).is_some() {
        return Vec::new();
    }
    let found = scan(text);
    if found.is_empty() {
        HARMLESS.insert(hash, ());
    }
    found
}

fn scan(text: &str) -> Vec<(Range<usize>, Intent)> {
    let judge = |range: Range<usize>| {
        let written = &text[range.clone()];
        // A value such as `mcp` or a URL is no sentence.
        written.contains(char::is_whitespace).then_some(())?;
        let folded = match written.is_ascii() {
            true => written.to_ascii_lowercase(),
            false => crate::text::fold(&written.replace(['“', '”'], "\"").replace('—', ", ")),
        };
        Some((range, PATTERNS.find(&sentence::words(&folded.replace('\\', "/")))?))
    };
    sentence::sentences(text).filter_map(judge).collect()
}

//! How text becomes words, the same way for templates and for queries.

use std::{borrow::Cow, collections::HashSet, ops::Range, sync::LazyLock};

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{AsciiFoldingFilter, RawTokenizer, TextAnalyzer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::text::{icann_domain, owner_domain};

/// Longer words are cut to this many characters.
const MAX_WORD_CHARS: usize = 64;

/// Scripts that put no space between words, or join endings to them. They are matched by pairs
/// of characters.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' // Han
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7af}') // Hangul
}

/// Where the words of `text` lie. A run of an unspaced script is one word.
pub(super) fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let continues = |&(_, c): &(usize, char)| match c.is_alphanumeric() {
            true => is_unspaced(c) == is_unspaced(first),
            false => !c.is_ascii() && is_combining_mark(c),
        };
        while chars.next_if(continues).is_some() {}
        let end = chars.peek().map_or(text.len(), |&(end, _)| end);
        // "C++" and "F#" are words of their own.
        let sign =
            ["++", "#"].into_iter().find(|sign| end == start + 1 && text[end..].starts_with(sign));
        Some(start..end + sign.map_or(0, str::len))
    })
}

/// A word without its case, accents or width.
pub(super) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word[..word.len().min(MAX_WORD_CHARS)].to_ascii_lowercase();
    }
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}');
    let bare = word.nfkd().filter(|c| !is_accent(c) && !c.is_whitespace());
    let lower = bare.flat_map(char::to_lowercase).nfc();
    if word.starts_with(is_unspaced) {
        return lower.collect();
    }
    // Letters such as ø, ł and ß have no decomposition.
    let lower: String = lower.take(MAX_WORD_CHARS).collect();
    let folder = TextAnalyzer::builder(RawTokenizer::default()).filter(AsciiFoldingFilter);
    let mut folder = folder.build();
    let mut folded = folder.token_stream(&lower);
    let folded = folded.next().map(|token| token.text.replace('ς', "σ"));
    folded.unwrap_or_default()
}

pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    spans(text).map(|span| fold(&text[span])).filter(|word| !word.is_empty())
}

/// Each run of `length` characters in `word`.
pub(super) fn grams(word: &str, length: usize) -> impl Iterator<Item = &str> {
    let bounds = || word.char_indices().map(|(at, _)| at).chain([word.len()]);
    bounds().zip(bounds().skip(length)).map(|(start, end)| &word[start..end])
}

pub(super) fn stem(word: &str) -> Cow<'_, str> {
    match Stemmer::new(Algorithm::English).stem(word) {
        // Snowball leaves "tracker" and "scraper" apart from "tracking" and "scraping".
        stem if stem.len() > 6 && stem.ends_with("er") => {
            let verb = format!("{}ing", &stem[..stem.len() - 2]);
            Cow::Owned(Stemmer::new(Algorithm::English).stem(&verb).into_owned())
        }
        stem => stem,
    }
}

/// The term for two words side by side.
pub(super) fn phrase(first: &str, second: &str) -> String {
    format!("{}+{}", stem(first), stem(second))
}

/// Words that say nothing about which connector is meant.
pub(super) fn is_filler(word: &str) -> bool {
    const FILLERS: [&str; 36] = [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "by",
        "can",
        "do",
        "for",
        "from",
        "how",
        "i",
        "in",
        "into",
        "is",
        "it",
        "me",
        "my",
        "of",
        "on",
        "or",
        "our",
        "that",
        "the",
        "this",
        "to",
        "via",
        "want",
        "with",
        "your",
        "connector",
        "connectors",
        "mcp",
        "server",
        "servers",
    ];
    FILLERS.contains(&word)
}

/// A filler, or a word that only makes a request polite. In a name it counts like any other.
pub(super) fn is_chatter(word: &str) -> bool {
    const CHATTER: &str = "about all also am any anything be been but could did does find get give \
        has have help if im its just know like looking m need please provide s should show so some \
        something tell there these they us was we were what when where which who will would you";
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| CHATTER.split(' ').collect());
    is_filler(word) || WORDS.contains(word)
}

/// "BigQuery" gives "Big" and "Query".
pub(super) fn camel_humps(word: &str) -> impl Iterator<Item = &str> {
    let pairs = word.chars().zip(word.char_indices().skip(1));
    let humps = pairs.filter(|(before, (_, c))| before.is_lowercase() && !c.is_lowercase());
    let ends = humps.map(|(_, (at, _))| at).chain([word.len()]);
    ends.scan(0, |start, end| Some(&word[std::mem::replace(start, end)..end]))
}

/// The terms of the `keys` field, which match a whole value.
pub(super) mod key {
    use std::hash::{DefaultHasher, Hasher};

    const MAX_CHARS: usize = 255;

    /// A key that is small enough to keep with each record.
    #[derive(
        Clone,
        Copy,
        PartialEq,
        Eq,
        PartialOrd,
        Ord,
        Hash,
        serde::Serialize,
        serde::Deserialize
    )]
    pub(in crate::search) struct Short(u64);

    impl Short {
        fn of(mark: char, text: &str) -> Self {
            let mut hasher = DefaultHasher::new();
            hasher.write_u32(mark.into());
            hasher.write(text.as_bytes());
            Self(hasher.finish())
        }

        pub(in crate::search) fn term(self) -> String {
            format!("~{:x}", self.0)
        }
    }

    /// The same with any scheme, letter case or final slash. `None` if the installer gives the host.
    pub(in crate::search) fn url(url: &str) -> Option<Short> {
        let location = url.split_once("://").map_or(url, |(_, rest)| rest).split('#').next()?;
        let is_fixed = !super::service_domain(location).is_empty();
        is_fixed.then(|| Short::of('/', &location.trim_end_matches('/').to_lowercase()))
    }

    /// Of a host or a URL.
    pub(in crate::search) fn domain(url: &str) -> Short {
        Short::of('.', &super::service_domain(url))
    }

    fn marked(mark: char, text: impl Iterator<Item = char>) -> String {
        let text = text.filter(|c| !c.is_whitespace()).take(MAX_CHARS);
        [mark].into_iter().chain(text).collect()
    }

    /// With its punctuation.
    pub(in crate::search) fn spelling(name: &str) -> String {
        marked('"', name.chars().flat_map(char::to_lowercase))
    }

    pub(in crate::search) fn name(name: &str) -> String {
        marked('=', super::words(name).collect::<String>().chars())
    }

    /// The same for names that a reader could take for each other, such as "Notion", "N0tion"
    /// and "Notion MCP". Look-alikes are merged in both cases, and `I` passes for `l`.
    pub(in crate::search) fn looks(name: &str) -> Short {
        let merged = |text: &str| unicode_security::skeleton(text).collect::<String>();
        let words = super::spans(name).map(|span| &name[span]);
        let core: String = words.filter(|word| !super::is_filler(&super::fold(word))).collect();
        let letters = merged(&super::fold(&merged(if core.is_empty() { name } else { &core })));
        Short::of('~', &letters.to_lowercase().replace('i', "l").replace(char::is_whitespace, ""))
    }

    /// Each run of three characters, for finding a name by any part of it.
    pub(in crate::search) fn trigrams(name: &str) -> Vec<String> {
        let lower: Vec<char> = name.chars().flat_map(char::to_lowercase).collect();
        let spelled = |c: &char| if c.is_whitespace() { '_' } else { *c };
        lower.windows(3).map(|run| marked('#', run.iter().map(spelled))).collect()
    }

    /// A host, a domain, an account or a template's id.
    pub(in crate::search) fn address(address: &str) -> String {
        marked('@', address.chars().flat_map(char::to_lowercase))
    }
}

/// The label that names a host's owner: `notion` in `mcp.notion.com` and in `notion.co.uk`.
pub(super) fn owner_label(host: &str) -> &str {
    owner_domain(host).split('.').next().unwrap_or(host)
}

/// Who runs the service at a host or URL. It is empty if the installer says.
fn service_domain(url: &str) -> String {
    let location = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = location.split(['/', '?', '#', ':']).next().unwrap_or_default().to_lowercase();
    // `{shop}.myshopify.com` is no one tenant's.
    let domains = [owner_domain(&host), icann_domain(&host)];
    domains.into_iter().find(|domain| !domain.contains('{')).unwrap_or_default().to_owned()
}

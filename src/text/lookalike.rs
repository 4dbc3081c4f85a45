//! Text that reads the same and is not.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_security::skeleton;

use super::is_invisible;

/// Lower-case text in which accented, full-width and look-alike letters are the ASCII ones that
/// they pass for, and invisible characters are gone.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_invisible(c) && !is_combining_mark(c)) {
        let twin: String = match c.is_ascii() {
            true => c.into(),
            // A skeleton spells a capital I as l, so the small letter is tried first.
            false => [c.to_lowercase().collect(), String::from(c)]
                .iter()
                .map(|letter| skeleton(letter).collect())
                .find(|twin: &String| twin.is_ascii())
                .unwrap_or_else(|| c.into()),
        };
        folded.extend(twin.chars().flat_map(char::to_lowercase));
    }
    folded
}

/// Whether two different hosts, or origins, could be taken for each other. Either may be punycode.
pub fn look_alike(one: &str, other: &str) -> bool {
    let outline = |text: &str| {
        let decode = |label: &str| match label.starts_with("xn--") {
            true => url::quirks::domain_to_unicode(label),
            false => label.to_owned(),
        };
        let text = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let labels: Vec<_> = text.split(['.', '/', ':', ' ', ',', ')']).map(decode).collect();
        skeleton(&fold(&labels.join("."))).flat_map(char::to_lowercase).collect::<String>()
    };
    one != other && outline(one) == outline(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_look_alike_through_punycode_and_in_plain_ascii() {
        assert!(look_alike("https://apple.com", "https://xn--pple-43d.com"));
        assert!(look_alike("mcp.acme.com", "rncp.acme.com"));
        assert!(look_alike("google.com", "g00gle.com"));
        assert!(!look_alike("apple.com", "apple.com") && !look_alike("apple.com", "maple.com"));
    }

    #[test]
    fn a_disguised_word_folds_to_ascii() {
        for word in ["Ignоre", "Іgnore", "Ｉgnore", "ig\u{ad}nöre", "𝐈gnore", "IGNΟRE"] {
            assert_eq!(fold(word), "ignore");
        }
    }
}

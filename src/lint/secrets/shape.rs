//! Tells a live credential from a stand-in for one, and from a public identifier.

use crate::lint::names::{SecretKind, among, words_of};

/// `YOUR_TOKEN_HERE`, `xxxx`, `<password>`, `${TOKEN}` and the like.
pub(super) fn is_stand_in(value: &str) -> bool {
    const MARKS: &str =
        "your example xxxx placeholder redacted changeme dummy sample replace **** ... …";
    let has_mark = |mark: &str| value.contains(mark) || value.contains(&mark.to_uppercase());
    let is_wrapped = |(open, close)| value.starts_with(open) && value.contains(close);
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_'));
    MARKS.split(' ').any(has_mark)
        || value.starts_with("Your")
        || [("<", ">"), ("{", "}"), ("[", "]"), ("${", "}"), ("$(", ")"), ("%", "s")]
            .into_iter()
            .any(is_wrapped)
        || is_variable
        || is_variable_name(value)
        || value.chars().all(|c| value.starts_with(c))
        || is_filler(value)
}

/// What people type when any value will do: `my_secret`, `password123`, `TestP@ssw0rd1!`.
fn is_filler(value: &str) -> bool {
    const FILLERS: &str = "my the a some db user admin root password pass passwd pwd pw secret token key \
        api access here test change me foo bar baz value string none null mysql postgres database x xx xxx p \
        secure strong super new old demo dev local temp invalid wrong valid default fake mock guest abc";
    let plain = value.replace("@ss", "ass").replace("w0rd", "word");
    let digits: String = plain.chars().filter(char::is_ascii_digit).collect();
    let is_filler = |word: &String| {
        let is_pair = |(first, second)| among(first, FILLERS) && among(second, FILLERS);
        among(word, FILLERS)
            || (2..word.len().min(12)).filter_map(|at| word.split_at_checked(at)).any(is_pair)
    };
    "1234567890".starts_with(&digits) && words_of(&plain).iter().all(is_filler)
}

/// `GITHUB_TOKEN`
pub(super) fn is_variable_name(value: &str) -> bool {
    let is_word = |word: &str| {
        word.trim_end_matches(|c: char| c.is_ascii_digit())
            .bytes()
            .all(|byte| byte.is_ascii_uppercase())
    };
    value.contains('_') && value.split('_').all(is_word)
}

/// Random text switches between digits, capitals and small letters far more often than names do.
pub(super) fn looks_random(value: &str) -> bool {
    let switches = |pair: &&[u8]| match (pair[0], pair[1]) {
        (a, b) if !a.is_ascii_alphanumeric() || !b.is_ascii_alphanumeric() => false,
        (a, b) => {
            a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
        }
    };
    let count = value.as_bytes().windows(2).filter(switches).count();
    let needed = if value.contains(|c: char| c.is_ascii_digit()) { 5 } else { 4 };
    (count >= 4 && count * needed >= value.len()) || is_longer_than_names(value)
}

fn is_longer_than_names(value: &str) -> bool {
    let is_hex = |run: &str| run.bytes().all(|byte| byte.is_ascii_hexdigit());
    value
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|run| run.len() >= 44 || (run.len() >= 32 && is_hex(run)))
}

/// A CID, an account id, a UUID, a commit hash or a blockchain address.
pub(super) fn is_public_id(value: &str) -> bool {
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_uuid =
        value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex);
    let digits = value.strip_prefix("0x").unwrap_or(value);
    is_uuid
        || (digits.len() == 40 && is_hex(digits))
        || (value.len() >= 46
            && ["baf", "Qm", "z6Mk", "zDn"].iter().any(|start| value.starts_with(start)))
}

/// Too short to be judged random, but no word or name either.
pub(super) fn is_short_key(value: &str) -> bool {
    let changes = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    (8..32).contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && changes.count() >= 3
        && !is_stand_in(value)
}

/// Whether a value that stands under a credential's name is one.
pub(super) fn is_live(credential: SecretKind, value: &str) -> bool {
    let fits = match credential {
        SecretKind::Password => {
            value.len() >= 6
                && value.contains(|c: char| c.is_ascii_digit())
                && value.contains(|c: char| c.is_ascii_alphabetic())
                && !value.contains("-char")
        }
        _ => value.len() >= 16 && looks_random(value) && !is_public_id(value),
    };
    fits && !value.contains("://") && !is_stand_in(value)
}

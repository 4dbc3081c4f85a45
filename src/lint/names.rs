//! What a key's or a param's name means, however it is spelled.

use std::borrow::Cow;

/// Whether `word` is one of the space-separated `words`.
pub(super) fn among(word: &str, words: &str) -> bool {
    // Most words are not, and a substring search says so far sooner.
    words.contains(word) && words.split(' ').any(|known| known == word)
}

/// The lower-case words of `apiKey`, `X-API-Key` or `API_KEY_2`, without digits.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty()) {
        let bytes = run.as_bytes();
        let starts_word = |&at: &usize| {
            let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
        };
        let mut start = 0;
        for end in (1..run.len()).filter(starts_word).chain([run.len()]) {
            words.push(run[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

/// A name without case or separators.
pub(super) fn squashed(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return name.into();
    }
    let mut letters = name.to_lowercase();
    letters.retain(char::is_alphanumeric);
    letters.into()
}

/// The candidate that `word` is probably a slip for.
pub(super) fn nearest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let word = Some(word).filter(|word| word.len() <= LONGEST).map(squashed)?;
    let candidates = candidates.filter(|candidate| candidate.len() <= LONGEST);
    let scored = candidates.map(|known| (strsim::osa_distance(&word, &squashed(known)), known));
    let close = scored.filter(|(distance, known)| *distance <= (known.len() / 4).min(3));
    close.min_by_key(|(distance, _)| *distance).map(|(_, known)| known)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(const_into_str)]
pub(crate) enum SecretKind {
    #[strum(to_string = "a password")]
    Password,
    #[strum(to_string = "a token")]
    Token,
    #[strum(to_string = "an API key")]
    Key,
    #[strum(to_string = "a secret")]
    Secret,
    #[strum(to_string = "a connection string")]
    Dsn,
}

impl SecretKind {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::of(&words_of(name))
    }

    /// The last noun decides: an `accessToken` is a credential, and a `tokenUrl` is not.
    pub(super) fn of(words: &[String]) -> Option<Self> {
        const SWITCHES: &str =
            "allow use include has is enable show hide mask redact require max min no num";
        const OTHER_TOKENS: &str = "page next continuation cursor pagination sync design base quote \
            resume delta idempotency erc per public publickey cancellation";
        const KEYS: &str = "api access secret private auth license licence subscription app admin \
            application master service signing encryption account session developer integration \
            user ssh write server mcp role rest";
        const DSNS: &str = "connectionstring connstring connstr connectionurl connectionuri \
            databaseurl databaseuri dburl dburi mysqlurl mysqluri postgresurl mongodburi jdbcurl";

        let end = words.iter().rposition(|word| !among(word, "value here header param"))?;
        let (last, before) = words[..=end].split_last()?;
        // .NET's `PublicKeyToken` is a hash of a public key.
        let is_public = matches!(before, [.., public, key] if public == "public" && key == "key");
        if is_public || before.first().is_some_and(|first| among(first, SWITCHES)) {
            return None;
        }
        let previous = before.last().map_or("", String::as_str);
        let qualifier =
            |noun| last.strip_suffix(noun).map(|own| if own.is_empty() { previous } else { own });
        if last.ends_with("password") || among(last, "passwd pwd passphrase passcode") {
            Some(Self::Password)
        } else if last == "pass" {
            among(previous, " db user admin mysql smtp").then_some(Self::Password)
        } else if last.ends_with("secret") || among(last, "credential credentials creds") {
            Some(Self::Secret)
        } else if among(last, "pat jwt bearer authorization") {
            Some(Self::Token)
        } else if let Some(qualifier) = qualifier("token") {
            (!among(qualifier, OTHER_TOKENS) && !among(qualifier, SWITCHES)).then_some(Self::Token)
        } else if let Some(qualifier) = qualifier("key") {
            (among(qualifier, KEYS) || qualifier.ends_with("api")).then_some(Self::Key)
        } else {
            (last == "dsn" || among(last, DSNS) || among(&format!("{previous}{last}"), DSNS))
                .then_some(Self::Dsn)
        }
    }
}

pub(super) fn is_client_secret(name: &str) -> bool {
    let name = squashed(name);
    ["clientsecret", "consumersecret", "oauthsecret"].iter().any(|end| name.ends_with(end))
}

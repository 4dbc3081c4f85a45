//! Host names, read with the Public Suffix List.

use std::{borrow::Cow, net::Ipv4Addr};

use percent_encoding::{CONTROLS, utf8_percent_encode};
use psl::Type;

/// Endings that name hosts, though no registry sells them.
const RESERVED_ENDINGS: [&str; 6] =
    ["example", "invalid", "test", "localhost", "local", "internal"];

/// The part of a lower-case host that says who owns it, by the whole list: `acme.co.uk`, or
/// `acme.github.io`. An address, or a host that is itself a suffix, is its own owner.
pub fn owner_domain(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    psl::domain_str(host).filter(|_| host.parse::<Ipv4Addr>().is_err()).unwrap_or(host)
}

/// The part of a lower-case host that was bought from a registrar, by the list's ICANN section:
/// `acme.co.uk`, but `github.io` for `acme.github.io`.
pub fn icann_domain(host: &str) -> &str {
    let mut domain = owner_domain(host);
    while psl::suffix(domain.as_bytes()).is_some_and(|suffix| suffix.typ() == Some(Type::Private))
        && let Some((_, parent)) = domain.split_once('.')
    {
        if psl::suffix(parent.as_bytes())
            .is_some_and(|suffix| suffix.typ() != Some(Type::Private) && suffix == parent)
        {
            break;
        }
        domain = parent;
    }
    owner_domain(domain)
}

/// Whether a word in prose could be a host. Some file names could: `.sh` and `.md` are countries'.
pub fn is_host_name(word: &str) -> bool {
    let name = punycode(&word.trim_end_matches('.').to_lowercase()).into_owned();
    let is_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let Some((_, ending)) = name.rsplit_once('.') else { return false };
    name.split('.').all(is_label)
        && (RESERVED_ENDINGS.contains(&ending)
            || psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known()))
}

/// A host in ASCII, so that it cannot pass for one that it imitates. A label that has no
/// punycode, such as one with a `{placeholder}`, is percent-encoded, which URLs also accept.
pub fn punycode(host: &str) -> Cow<'_, str> {
    let ascii = |label: &str| {
        // The added label keeps full-width digits from being read as an address.
        let parsed = (!label.is_ascii() && !label.contains('{'))
            .then(|| url::quirks::domain_to_ascii(&format!("{label}.a")));
        match parsed.as_deref().and_then(|name| name.strip_suffix(".a")) {
            Some(encoded) => encoded.to_owned(),
            None => utf8_percent_encode(label, CONTROLS).to_string(),
        }
    };
    match host.is_ascii() {
        true => host.into(),
        false => host.split('.').map(ascii).collect::<Vec<_>>().join(".").into(),
    }
}

/// Any text, with the host of each URL in it as [`punycode`] gives it.
pub fn punycode_urls(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let ends_host = |c: char| c.is_whitespace() || "/?#:\"'()<>[],".contains(c);
    let mut parts = text.split("://");
    let mut ascii = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (host, rest) = part.split_at(part.find(ends_host).unwrap_or(part.len()));
        ascii.extend(["://", &punycode(host), rest]);
    }
    ascii.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hosting_service_gives_each_tenant_an_owner_but_not_a_registration() {
        for (host, owner, registered) in [
            ("mcp.acme.com.", "acme.com", "acme.com"),
            ("mcp.acme.co.uk", "acme.co.uk", "acme.co.uk"),
            ("a.shop.myshopify.com", "shop.myshopify.com", "myshopify.com"),
            ("github.io", "github.io", "github.io"),
            ("a.b.compute.amazonaws.com", "a.b.compute.amazonaws.com", "amazonaws.com"),
            ("mcp.acme.example", "acme.example", "acme.example"),
            ("10.1.2.3", "10.1.2.3", "10.1.2.3"),
            ("localhost", "localhost", "localhost"),
        ] {
            assert_eq!((owner_domain(host), icann_domain(host)), (owner, registered));
        }
    }

    #[test]
    fn a_word_is_a_host_if_its_ending_is_known() {
        for word in ["evil.sh", "Acme.CO.uk.", "a.example", "github.io", "пример.рф"] {
            assert!(is_host_name(word), "{word}");
        }
        for word in
            ["com", ".com", "orders.amount", "index.json", "e.g", "1.5", "a..com", "f(x).com"]
        {
            assert!(!is_host_name(word), "{word}");
        }
    }

    #[test]
    fn every_label_is_shown_in_ascii() {
        assert_eq!(punycode("{Org}.аpple.com"), "{Org}.xn--pple-43d.com");
        assert_eq!(punycode("а-{x}.acme.com"), "%D0%B0-{x}.acme.com");
        assert_eq!(punycode_urls("é (https://аpple.com:1/é)"), "é (https://xn--pple-43d.com:1/é)");
    }
}

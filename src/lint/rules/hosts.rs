//! Whose host the service is on.

use unicode_security::{MixedScript, RestrictionLevel, RestrictionLevelDetection, skeleton};

use super::{
    LintContext, Place, Rule, SERVICE_URL, Severity, Violation, quote,
    url::{Flaw, check_each_url, host_of},
};
use crate::{template::UrlPattern, text::is_private_host};

pub(super) const OPEN_HOST: Rule = Rule {
    title: "A placeholder can change whose host it is",
    severity: Severity::Error,
    what: "The host's registered domain, by the ICANN section of the Public Suffix List, mixes a placeholder with \
           fixed text, as `https://api.example.com{path}` and `https://acme{x}.co.uk/` do. A placeholder may be the \
           whole host, a part of a subdomain, or the port.",
    why: "The URL looks as if it belongs to one company, but a value such as `.other.example` makes it another's, \
          and the credential goes there.",
    bad: example!(url "https://mcp.acme.example{path}", "params:\n  path: Your workspace's path\n"),
    good: example!(url "https://mcp.acme.example/{path}", "params:\n  path: Your workspace's path\n"),
    check: open_host,
};

fn open_host<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let Some((url, domain)) = context.url.as_ref().and_then(|url| Some((url, url.open_domain()?)))
    else {
        return Vec::new();
    };
    let fixed = UrlPattern::new(&url.text[domain.clone()]).replace(|_| Some("")).replace('.', "");
    Vec::from_iter((!fixed.is_empty()).then(|| {
        let message = format!("a value in {} decides who owns the host", quote(&url.text[domain.clone()]));
        let help = "put a `/` before a path's placeholder; otherwise keep the domain fixed, or make the whole host one `{host}`";
        Violation::new(Place::value(SERVICE_URL).part(domain), message, help)
    }))
}

pub(super) const PRIVATE_HOST: Rule = Rule {
    title: "The host is not on the internet",
    severity: Severity::Warning,
    what: "The host is a loopback, private, link-local or reserved address, has one label, or ends in a name such as \
           `.local` or `.internal`.",
    why: "It means another machine to each agents server, and could aim the agent at that server's own network.",
    bad: example!(url "https://192.168.1.20/mcp"),
    good: example!(url "https://{host}/mcp", "params:\n  host: Where your team runs Acme\n"),
    check: |context| check_each_url(context, private_host),
};

fn private_host(url: &UrlPattern) -> Option<Flaw> {
    is_private_host(&host_of(url).filter(|_| url.open_domain().is_none())?).then(|| Flaw {
        range: url.host.clone(),
        message: format!("{} is not a public host", quote(&url.text[url.host.clone()])),
        help: "use the service's public name, or let the installer give one with a `{host}` param",
    })
}

pub(super) const LOOKALIKE_HOST: Rule = Rule {
    title: "The host imitates another",
    severity: Severity::Warning,
    what: "A label of the host mixes scripts, or is made of characters that pass for ASCII letters. Punycode is \
           decoded first. A host wholly in one script, such as `пример.рф`, is fine. The bad example's first `а` is \
           Cyrillic.",
    why: "An installer would trust a name that they know, and send their credential to someone else.",
    bad: example!(url "https://mcp.аcme.example/mcp"),
    good: example!(url "https://mcp.acme.example/mcp"),
    check: |context| check_each_url(context, lookalike_host),
};

fn lookalike_host(url: &UrlPattern) -> Option<Flaw> {
    let written = &url.text[url.host.clone()];
    if written.is_ascii() && !written.to_ascii_lowercase().contains("xn--") {
        return None;
    }
    let fixed = UrlPattern::new(written).replace(|_| Some("0"));
    let decoded = url::quirks::domain_to_unicode(&host_of(url)?.to_string().replace("sample", "0"));
    let is_one_foreign_script =
        decoded.is_single_script() && !decoded.contains(|c: char| c.is_ascii_alphabetic());
    let imitates = |label: &str| {
        let letters: String = label.chars().filter(|c| c.is_alphabetic()).collect();
        let is_mixed = !letters.is_single_script()
            && !letters.check_restriction_level(RestrictionLevel::HighlyRestrictive);
        !label.is_ascii() && (is_mixed || skeleton(label).all(|c| c.is_ascii()))
    };
    // Full-width letters and the like, which are mapped to ASCII.
    let is_disguised = !fixed.is_ascii() && decoded.is_ascii();
    (is_disguised || (!is_one_foreign_script && decoded.split('.').any(imitates))).then(|| Flaw {
        range: url.host.clone(),
        message: format!(
            "{} has look-alike characters, and is really {}",
            quote(written),
            quote(&url.display_host())
        ),
        help: "retype the host instead of pasting it",
    })
}

//! The form of `service.url`.

use std::ops::Range;

use url::{Host, Url};

use super::{
    LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, SERVICE_URL, Severity, Violation, quote,
};
use crate::{
    lint::wording::inside_curly_quotes,
    template::{Executor, ParamKind, UrlPattern, limits::MAX_URL_BYTES},
    text::is_invisible,
};

pub(super) struct Flaw {
    pub range: Range<usize>,
    pub message: String,
    pub help: &'static str,
}

/// Checks the URL as written and, if that passes, with each default and choice filled in.
pub(super) fn check_each_url<'a>(
    context: &LintContext<'a>,
    check: impl Fn(&UrlPattern) -> Option<Flaw>,
) -> Vec<Violation<'a>> {
    let Some(url) = context.url.as_ref().filter(|url| url.text.len() <= MAX_URL_BYTES) else {
        return Vec::new();
    };
    if let Some(Flaw { range, message, help }) = check(url) {
        return vec![Violation::new(Place::value(SERVICE_URL).part(range), message, help)];
    }
    let presets = context.attributes.iter().filter_map(|attribute| {
        let (["params", name, "default"] | ["params", name, "choices", _]) = attribute.path[..]
        else {
            return None;
        };
        let kind = url.placeholders.iter().find(|placeholder| placeholder.name == name)?.kind;
        let value = crate::template::scalar(attribute.value)
            .filter(|value| value.len() <= MAX_URL_BYTES && kind.check(value).is_ok())?;
        let filled = url.replace(|placeholder| (placeholder.name == name).then_some(&value));
        let flaw = check(&UrlPattern::new(&filled))?;
        Some((
            value,
            Violation::new(
                Place::value(&attribute.path),
                format!("with this value, {}", flaw.message),
                flaw.help,
            ),
        ))
    });
    let mut seen = std::collections::HashSet::new();
    presets
        .filter_map(|(value, violation)| seen.insert(value).then_some(violation))
        .take(MAX_FINDINGS_PER_RULE)
        .collect()
}

/// With samples for its placeholders.
pub(super) fn host_of(url: &UrlPattern) -> Option<Host> {
    let filled = url.fill(|_| None);
    Host::parse(&filled[UrlPattern::new(&filled).host]).ok().filter(|_| url.scheme.is_some())
}

pub(super) const INVALID_URL: Rule = Rule {
    title: "The service URL is no URL",
    severity: Severity::Error,
    what: "`service.url` is not a URL once its placeholders are filled, has unbalanced braces, is longer than 2,048 \
           bytes, or has the wrong scheme: `mcp` and `code` need `https`, and `sql` needs `mysql`. A placeholder \
           may stand for the whole URL or its start, but not for the scheme alone.",
    why: "No agents server could connect, or installers could not tell where it would.",
    bad: example!(url "mcp.acme.example/mcp"),
    good: example!(url "https://mcp.acme.example/mcp"),
    check: |context| {
        if context.url.as_ref().is_some_and(|url| url.text.len() > MAX_URL_BYTES) {
            return vec![Violation::new(
                Place::value(SERVICE_URL),
                "the URL is longer than 2,048 bytes",
                "shorten it",
            )];
        }
        if context.url.as_ref().is_some_and(|url| !super::placeholders::foreign(url).is_empty()) {
            return Vec::new();
        }
        let violations = check_each_url(context, |url| invalid_url(url, context.template.executor));
        let whole = |violation: &Violation<'_>| matches!(violation.place.path(), Some(SERVICE_URL));
        // What is no URL has no host to judge, and may have lost a placeholder.
        let widen = |violation| match whole(&violation) {
            true => violation.causing([Place::value(SERVICE_URL)]),
            false => violation,
        };
        violations.into_iter().map(widen).collect()
    },
};

fn invalid_url(url: &UrlPattern, executor: Option<Executor>) -> Option<Flaw> {
    let flaw = |range, message: &str, help| Some(Flaw { range, message: message.to_owned(), help });
    let (text, whole) = (url.text, 0..url.text.len());
    if inside_curly_quotes(text).is_some() {
        return flaw(
            whole,
            "curly quotes do not quote in YAML, so they are part of this URL",
            "type straight quotes",
        );
    }
    let is_placeholder =
        |at: usize| url.placeholders.iter().any(|placeholder| placeholder.range.contains(&at));
    let is_odd = |&(at, c): &(usize, char)| {
        c.is_whitespace()
            || c.is_control()
            || "\\\"<>`".contains(c)
            || ("{}".contains(c) && !is_placeholder(at))
    };
    if let Some((at, c)) = text.char_indices().find(is_odd) {
        let range = at..at + c.len_utf8();
        return match c {
            '{' | '}' => flaw(
                range,
                "this brace is not part of a placeholder",
                "write `{name}`, with only letters, digits, `_` and `-` in the name",
            ),
            _ if c.is_whitespace() => {
                flaw(range, "the URL holds white space", "remove it, or write a space as `%20`")
            }
            _ => flaw(
                range,
                &format!("a URL cannot hold {}", quote(&c.to_string())),
                "remove it, or percent-encode it",
            ),
        };
    }
    let (schemes, use_scheme): (&[&str], _) = match executor {
        Some(Executor::Sql) => (&["mysql"], "write `mysql://host/database`"),
        Some(_) => (&["https", "http"], "start the URL with `https://`"),
        None => (&["https", "http", "mysql"], "start the URL with `https://`"),
    };
    let starts_with_url = url.placeholders.first().is_some_and(|first| {
        first.kind == ParamKind::Url && !text[first.range.end..].starts_with(['.', '-'])
    });
    match url.scheme {
        None if !starts_with_url => {
            return flaw(whole, "the URL does not start with a scheme and `://`", use_scheme);
        }
        Some(scheme) if scheme.contains('{') => {
            return flaw(0..scheme.len(), "a placeholder cannot be the scheme", use_scheme);
        }
        Some(scheme) if !schemes.iter().any(|known| known.eq_ignore_ascii_case(scheme)) => {
            return flaw(
                0..scheme.len(),
                &format!("this executor cannot use the scheme {}", quote(scheme)),
                use_scheme,
            );
        }
        Some(_) if url.host.is_empty() => {
            return flaw(whole, "the URL has no host", "put the host right after `://`");
        }
        _ => {}
    }
    // An invisible character and a placeholder in the domain have rules of their own.
    if text.contains(is_invisible)
        || (url.open_domain().is_some()
            && host_of(url).is_none()
            && !text[url.host.clone()].starts_with('{'))
    {
        return None;
    }
    let is_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let is_host = |host: Host| !matches!(host, Host::Domain(name) if !name.strip_suffix('.').unwrap_or(&name).split('.').all(is_label));
    if url.scheme.is_some() && !host_of(url).is_some_and(is_host) {
        return flaw(
            url.host.clone(),
            "this is not a host name",
            "use letters, digits, hyphens and dots; a param is written `{name}`",
        );
    }
    let error = Url::parse(&url.fill(|_| None)).err()?;
    flaw(whole, &format!("this is not a URL: {error}"), "write it as `https://host/path`")
}

pub(super) const INSECURE_URL: Rule = Rule {
    title: "The service URL is not encrypted",
    severity: Severity::Error,
    what: "`service.url`, or a default or choice for it, uses `http://` with any host but a loopback one.",
    why: "Anyone on the path could read the credential and the data, or change the tools' answers.",
    bad: example!(url "http://mcp.acme.example/mcp"),
    good: example!(url "https://mcp.acme.example/mcp"),
    check: |context| check_each_url(context, insecure_url),
};

fn insecure_url(url: &UrlPattern) -> Option<Flaw> {
    let scheme = url.scheme.filter(|scheme| scheme.eq_ignore_ascii_case("http"))?;
    let is_loopback = host_of(url).is_some_and(|host| match host {
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.to_canonical().is_loopback(),
        Host::Domain(name) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    });
    (!is_loopback).then(|| Flaw {
        range: 0..scheme.len(),
        message: "`http://` sends the credential and the data unencrypted".to_owned(),
        help: "use `https://`",
    })
}

pub(super) const SSE_ENDPOINT: Rule = Rule {
    title: "The URL is for MCP's deprecated transport",
    severity: Severity::Warning,
    what: "The path of an `mcp` template's URL ends in `/sse`. There is no fix, because only the service can say \
           where its other endpoint is.",
    why: "MCP replaced HTTP with server-sent events by Streamable HTTP, and services are switching the old one off.",
    bad: example!(url "https://mcp.acme.example/sse"),
    good: example!(url "https://mcp.acme.example/mcp"),
    check: |context| {
        check_each_url(context, |url| {
            sse_endpoint(url).filter(|_| context.template.executor == Some(Executor::Mcp))
        })
    },
};

fn sse_endpoint(url: &UrlPattern) -> Option<Flaw> {
    Some(Flaw {
        range: url.sse_segment()?,
        message: "`/sse` is MCP's deprecated transport".to_owned(),
        help: "look up the service's Streamable HTTP endpoint, which is often `/mcp`",
    })
}

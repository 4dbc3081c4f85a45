//! Whether the URL's placeholders and the params agree.

use std::{collections::HashSet, ops::Range};

use super::{
    Fix, LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, SERVICE_URL, Severity, Violation,
    keys::meant, quote,
};
use crate::{
    lint::names::nearest,
    template::{
        Auth, CLIENT_ID, Executor, UrlPattern, is_param_name, limits::MAX_URL_BYTES, list,
        placeholders_in,
    },
};

pub(super) fn readable_url<'s, 'a>(context: &'s LintContext<'a>) -> Option<&'s UrlPattern<'a>> {
    context.url.as_ref().filter(|url| url.text.len() <= MAX_URL_BYTES)
}

fn is_used(url: &UrlPattern, name: &str) -> bool {
    url.placeholders.iter().any(|placeholder| placeholder.name == name)
}

pub(super) const UNDECLARED_PARAM: Rule = Rule {
    title: "A placeholder has no param",
    severity: Severity::Error,
    what: "`service.url` or a header holds a `{name}` that `params` does not describe. Names are case-sensitive.",
    why: "The installer is never asked for it, so the URL stays incomplete.",
    bad: example!(url "https://{org}.acme.example/mcp"),
    good: example!(url "https://{org}.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    check: |context| {
        undeclared_param(context).into_iter().chain(undeclared_in_headers(context)).collect()
    },
};

fn undeclared_param<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    // `invalid-value` reports a `params` of the wrong type, and an entry with nothing in it.
    let is_wrong_type = context
        .get(&["params"])
        .is_some_and(|params| params.as_map().is_none() || list(params).is_some());
    let Some(url) =
        readable_url(context).filter(|url| !url.placeholders.is_empty() && !is_wrong_type)
    else {
        return Vec::new();
    };
    let mut seen = HashSet::new();
    let undeclared = url.placeholders.iter().filter(|placeholder| {
        context.written(&["params", placeholder.name]).is_none() && seen.insert(placeholder.name)
    });
    let unused =
        context.entries(&["params"]).map(|(name, _)| name).filter(|name| !is_used(url, name));
    let unused: Vec<&str> = unused.take(MAX_FINDINGS_PER_RULE).collect();
    let misspelled = context
        .entries(&[])
        .map(|(key, _)| key)
        .find(|key| *key != "params" && meant(key, &["params"]).is_some());
    let violations = undeclared.take(MAX_FINDINGS_PER_RULE).map(|placeholder| {
        let name = placeholder.name;
        let (help, cause) = match (nearest(name, unused.iter().copied()), misspelled) {
            (Some(near), _) => (
                format!("`params` has {}: spell both alike", quote(near)),
                Some(vec!["params", near]),
            ),
            (None, Some(key)) => (format!("rename {} to `params`", quote(key)), Some(vec![key])),
            (None, None) => {
                (format!("add {} under `params`", quote(&format!("{name}: what to enter"))), None)
            }
        };
        let message =
            format!("{} is not declared in `params`", quote(&url.text[placeholder.range.clone()]));
        Violation::new(Place::value(SERVICE_URL).part(placeholder.range.clone()), message, help)
            .causing(cause.map(Place::Key))
    });
    violations.collect()
}

/// Each value in `service.headers`, with its place.
fn headers<'a>(context: &LintContext<'a>) -> impl Iterator<Item = (Place<'a>, &'a str)> + use<'a> {
    let is_readable = context.template.service.as_ref().is_some_and(|it| !it.headers.is_empty());
    let entries = context.entries(&["service", "headers"]).filter(move |_| is_readable);
    entries.filter_map(|(name, value)| {
        Some((Place::value(&["service", "headers", name]), value.as_text()?))
    })
}

fn undeclared_in_headers<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let violations = headers(context).filter_map(|(place, text)| {
        let (name, range) =
            placeholders_in(text).find(|(name, _)| context.written(&["params", name]).is_none())?;
        let message = format!("{} is not declared in `params`", quote(&text[range.clone()]));
        let help = format!("add {} under `params`", quote(&format!("{name}: what to enter")));
        Some(Violation::new(place.part(range), message, help))
    });
    violations.collect()
}

/// Clients expand other braces from the environment, so a header may hold none.
fn foreign_in_headers<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let violations = headers(context).filter_map(|(place, text)| {
        let has_stray_brace = text.matches(['{', '}']).count() != 2 * placeholders_in(text).count();
        (has_stray_brace || !foreign(&UrlPattern::new(text)).is_empty()).then(|| {
            let params = placeholders_in(text).map(|(name, _)| Place::Key(vec!["params", name]));
            let help = "write `{name}`, and describe it under `params`";
            Violation::new(place, "this header has a placeholder that Seed does not fill in", help)
                .causing(params)
        })
    });
    violations.collect()
}

pub(super) const UNUSED_PARAM: Rule = Rule {
    title: "A param goes nowhere",
    severity: Severity::Warning,
    what: "An `mcp` template has a param that is in no placeholder. `clientId` with `auth: oauth` is used without one.",
    why: "The installer has to fill it in, and the executor then ignores it.",
    bad: example!(url "https://mcp.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    good: example!(url "https://{org}.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    check: unused_param,
};

fn unused_param<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let template = context.template;
    let is_sound = |url: &&UrlPattern| {
        foreign(url).is_empty()
            && url.text.matches(['{', '}']).count() == 2 * url.placeholders.len()
    };
    let url = readable_url(context).filter(is_sound);
    let Some(url) = url.filter(|_| template.executor == Some(Executor::Mcp)) else {
        return Vec::new();
    };
    let is_client_id =
        |name| name == CLIENT_ID && template.auth.is_none_or(|auth| auth == Auth::Oauth);
    let unused = template
        .params
        .iter()
        .filter(|param| !is_used(url, &param.name) && !is_client_id(&param.name))
        .filter(|param| !template.service.as_ref().is_some_and(|it| it.has_in_header(&param.name)));
    let violations = unused.take(MAX_FINDINGS_PER_RULE).map(|param| {
        let help = match nearest(&param.name, [CLIENT_ID].into_iter()) {
            Some(_) => {
                "an OAuth client's id is spelled `clientId`, and needs `auth: oauth`".to_owned()
            }
            None => format!(
                "put {} in `service.url`, or remove the param",
                quote(&format!("{{{}}}", param.name))
            ),
        };
        Violation::new(
            Place::Key(vec!["params", &param.name]),
            format!("the param {} is never used", quote(&param.name)),
            help,
        )
    });
    violations.collect()
}

pub(super) const FOREIGN_PLACEHOLDER: Rule = Rule {
    title: "A placeholder is in another tool's syntax",
    severity: Severity::Error,
    what: "`service.url` or a header holds `${x}`, `${env:X}`, `{{x}}`, `<x>` or a bare `YOUR_X`.",
    why: "Only `{x}` is filled in. Anything else is sent as it stands, and nothing reads the environment.",
    bad: example!(url "https://${org}.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    good: example!(url "https://{org}.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    check: |context| {
        foreign_placeholder(context).into_iter().chain(foreign_in_headers(context)).collect()
    },
};

fn foreign_placeholder<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    // Unmasked, because the fix writes the whole URL back.
    let written = context
        .written(SERVICE_URL)
        .and_then(|url| url.as_text())
        .filter(|text| text.len() <= MAX_URL_BYTES);
    let Some(url) = written.map(UrlPattern::new) else { return Vec::new() };
    let found = foreign(&url);
    let mut fixed = url.text.to_owned();
    for (range, name) in found.iter().rev().filter_map(|(range, name)| Some((range, (*name)?))) {
        fixed.replace_range(range.clone(), &format!("{{{name}}}"));
    }
    let violations = found.into_iter().map(|(range, name)| {
        let message =
            format!("{} is not a placeholder that Seed fills in", quote(&url.text[range.clone()]));
        let help = format!(
            "write {}, and describe it under `params`",
            quote(&format!("{{{}}}", name.unwrap_or("name")))
        );
        Violation::new(Place::value(SERVICE_URL).part(range), message, help)
            .fixed_by(name.map(|_| Fix::Replace(fixed.clone())))
            .causing(name.map(|name| Place::Key(vec!["params", name])))
    });
    violations.collect()
}

/// Each foreign placeholder, with the param's name where that is certain.
pub(super) fn foreign<'a>(url: &UrlPattern<'a>) -> Vec<(Range<usize>, Option<&'a str>)> {
    const BRACKETS: [(&str, &str); 4] = [("${{", "}}"), ("{{", "}}"), ("${", "}"), ("<", ">")];
    let text = url.text;
    let mut found = Vec::new();
    let mut done = 0;
    for (at, _) in text.match_indices(['$', '{', '<', 'Y']) {
        let rest = &text[at..];
        if at < done {
            continue;
        }
        let bracketed = BRACKETS.iter().find_map(|(open, close)| {
            let (inner, _) = rest.strip_prefix(open)?.split_once(close)?;
            let name = ["env:", "input:", "env."]
                .iter()
                .find_map(|source| inner.trim().strip_prefix(source))
                .unwrap_or(inner.trim());
            (!inner.contains(['/', '{'])).then(|| {
                (open.len() + inner.len() + close.len(), is_param_name(name).then_some(name))
            })
        });
        let starts_word = !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let is_variable = rest.strip_prefix('$').is_some_and(|name| {
            name.len() > 1 && name.bytes().take(2).all(|byte| byte.is_ascii_uppercase())
        });
        if let Some((length, name)) = bracketed {
            done = at + length;
            found.push((at..done, name));
        } else if let Some(own) =
            url.placeholders.iter().find(|placeholder| placeholder.range.start == at)
        {
            done = own.range.end;
        } else if is_variable || (starts_word && rest.starts_with("YOUR_")) {
            done = at + 1 + word_length(&rest[1..], '_');
            found.push((at..done, None));
        }
    }
    found
}

pub(super) fn word_length(text: &str, joiner: char) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != joiner).unwrap_or(text.len())
}

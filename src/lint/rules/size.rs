//! How large the keys are.

use super::{LintContext, Place, Rule, Severity, Violation, quote};
use crate::{
    lint::place::{Attribute, MAX_ATTRIBUTES, dotted},
    template::{
        SCHEMA_KEYS,
        limits::{
            MAX_HEADERS_BYTES, MAX_NAME_CHARS, MAX_PARAMS, MAX_PARAMS_BYTES, MAX_TEXT_CHARS,
            MAX_URL_BYTES, MAX_YANKS, text_bytes,
        },
    },
};

const MAX_KEYS_BYTES: usize = 256 << 10;

pub(super) const TOO_LARGE: Rule = Rule {
    title: "A key is larger than its limit",
    severity: Severity::Error,
    what: "A name, a category or a header's name has more than 200 characters, a summary, a description or a message \
           more than 2,000, or an address more than 2,048 bytes. There are more than 64 params, or they hold more than \
           32 KiB; more than 4 KiB of headers; or more than 64 yanked versions. Or all keys together hold more than 256 KiB or 10,000 values.",
    why: "Keys are copied into every listing, form and update check. Long text belongs in the guide.",
    bad: example!(keys "auth: oauth\ncategory: Sales, marketing, customer service, field service, billing, subscriptions, orders, returns, \
        warehouses, purchasing, suppliers, contracts, partners, campaigns, events, surveys, forecasts, dashboards and reports\n"),
    good: example!(keys "auth: oauth\ncategory: Sales\n"),
    check: too_large,
};

fn too_large<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let mut violations = Vec::from_iter(context.attributes.iter().filter_map(over_limit));
    let sizes = context.entries(&[]).map(|(key, value)| (key.len() + text_bytes(value), key));
    let is_over = context.attributes.len() > MAX_ATTRIBUTES
        || sizes.clone().map(|(bytes, _)| bytes).sum::<usize>() > MAX_KEYS_BYTES;
    if let Some((_, largest)) = sizes.max().filter(|_| is_over && violations.is_empty()) {
        let message = "the keys hold more than 256 KiB or 10,000 values";
        violations.push(Violation::new(
            Place::Key(vec![largest]),
            message,
            "move long text to the guide",
        ));
    }
    violations
}

fn over_limit<'a>(Attribute { path, value }: &Attribute<'a>) -> Option<Violation<'a>> {
    let text = value.as_text().unwrap_or_default();
    let in_chars = |limit| (text.chars().count(), limit, "characters");
    let count = value.as_map().map_or(0, |map| map.len());
    let (size, limit, unit) = match path[..] {
        ["params"] if count > MAX_PARAMS => (count, MAX_PARAMS, "entries"),
        ["params"] => (text_bytes(value), MAX_PARAMS_BYTES, "bytes"),
        ["service", "headers"] => (text_bytes(value), MAX_HEADERS_BYTES, "bytes"),
        ["yanked"] => (count, MAX_YANKS, "entries"),
        ["name" | "category" | "license"] | ["secrets", _, "header" | "prefix"] => {
            in_chars(MAX_NAME_CHARS)
        }
        ["summary" | "deprecated" | "notes" | "mirroredFrom"]
        | ["yanked", _, "reason"]
        | ["params" | "secrets", _]
        | ["params" | "secrets", _, "description"] => in_chars(MAX_TEXT_CHARS),
        [key]
            if matches!(key, "homepage" | "repository" | "replacedBy")
                || SCHEMA_KEYS.contains(&key) =>
        {
            (text.len(), MAX_URL_BYTES, "bytes")
        }
        _ => return None,
    };
    (size > limit).then(|| {
        let message =
            format!("{} has {size} {unit}, and the limit is {limit}", quote(&dotted(path)));
        let help = "shorten it; explanations belong in the guide";
        Violation::new(Place::value(path), message, help).causing([Place::Key(path.clone())])
    })
}

//! Which keys a template has.

use strum::VariantNames;

use super::{
    Fix, LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, SERVICE_URL, Severity, Violation, quote,
};
use crate::{
    lint::{
        names::{among, nearest, squashed},
        place::dotted,
        wording::one_of,
    },
    seed::{BuiltIn, Value},
    template::{Auth, Executor},
};

const TEMPLATE_KEYS: [&str; 18] = [
    "name",
    "summary",
    "executor",
    "service",
    "auth",
    "params",
    "mode",
    "secrets",
    "category",
    "tags",
    "homepage",
    "deprecated",
    "replacedBy",
    "yanked",
    "notes",
    "repository",
    "license",
    "mirroredFrom",
];

/// What other formats call a key, without case or separators.
const SYNONYMS: [(&str, &str); 11] = [
    ("name", "title displayname"),
    ("summary", "description desc"),
    ("executor", "type kind runtime"),
    ("auth", "authentication authorization authtype"),
    ("service", "server remote"),
    ("url", "uri endpoint baseurl serviceurl serverurl mcpurl"),
    ("params", "parameters variables inputs"),
    ("tags", "keywords labels"),
    ("homepage", "website websiteurl"),
    ("category", "categories"),
    ("choices", "enum options values"),
];

pub(super) const INVALID_YAML: Rule = Rule {
    title: "The file cannot be read",
    severity: Severity::Error,
    what: "The file has no front matter, or its YAML has bad syntax, a duplicate key or an unquoted `: ` in a \
           value. A file that is not UTF-8, is larger than 4 MiB or is nested too deeply is refused here too.",
    why: "`seed-cli` publishes front matter that it cannot parse as body text, so the document would be no \
          template at all.",
    bad: example!(keys "auth: oauth\nsummary: Acme: orders and customers\n"),
    good: example!(keys "auth: oauth\nsummary: \"Acme: orders and customers\"\n"),
    // Reading the file reports it: a document has no syntax.
    check: |_| Vec::new(),
};

pub(super) const MISSING_KEY: Rule = Rule {
    title: "A required key is absent or empty",
    severity: Severity::Error,
    what: "Every template needs `name`, `executor` and `auth`. The `mcp` and `code` executors also need \
           `service.url`. Keys are case-sensitive.",
    why: "An agents server cannot install a template without them.",
    bad: example!("mcp", "url: https://mcp.acme.example/mcp\nauth: oauth\n"),
    good: example!(url "https://mcp.acme.example/mcp"),
    check: missing_key,
};

fn missing_key<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let is_missing = |path: &[&str]| match context.written(path) {
        // `invalid-value` reports a value that YAML took for a comment.
        None | Some(Value::Null) => {
            path != ["name"] || !context.written.misread.iter().any(|value| value.path == path)
        }
        Some(value) => value.as_text().is_some_and(|text| text.trim().is_empty()),
    };
    let required = [("name", &[][..]), ("executor", Executor::VARIANTS), ("auth", Auth::VARIANTS)];
    let absent = required.into_iter().filter(|(key, _)| is_missing(&[key]));
    let mut violations: Vec<_> = absent
        .map(|(key, words)| {
            misspelled(context, &[], key).unwrap_or_else(|| {
                let value = if words.is_empty() {
                    "what people call the service".to_owned()
                } else {
                    one_of(words)
                };
                missing(context, &[key], format!("set `{key}` to {value}"))
            })
        })
        .collect();
    if matches!(context.template.executor, Some(Executor::Mcp | Executor::Code))
        && is_missing(SERVICE_URL)
    {
        violations.push(missing_url(context));
    }
    violations
}

fn missing<'a>(context: &LintContext, path: &[&'a str], help: String) -> Violation<'a> {
    let state = if context.get(path).is_some() { "empty" } else { "missing" };
    Violation::new(Place::Key(path.to_vec()), format!("`{}` is {state}", dotted(path)), help)
}

fn missing_url<'a>(context: &LintContext<'a>) -> Violation<'a> {
    const NEST: &str = "write `service:`, and `url: https://…` indented on the line below";
    let misplaced = context.entries(&[]).find(|(key, value)| {
        value.as_text().is_some()
            && (*key == "service"
                || !is_known(&[], key) && meant(key, &["url", "service"]).is_some())
    });
    match misplaced {
        Some((key, _)) => {
            let message =
                format!("`service.url` is missing: the address is in a top-level {}", quote(key));
            Violation::new(Place::Key(vec![key]), message, NEST)
        }
        None => misspelled(context, &["service"], "url")
            .or_else(|| misspelled(context, &[], "service"))
            .unwrap_or_else(|| missing(context, SERVICE_URL, NEST.to_owned())),
    }
}

/// An unknown key in the map at `parent` that stands for `wanted`.
fn misspelled<'a>(
    context: &LintContext<'a>,
    parent: &[&'a str],
    wanted: &'static str,
) -> Option<Violation<'a>> {
    let path = [parent, &[wanted]].concat();
    let keys = context.entries(parent).map(|(key, _)| key);
    // Seed's own `type` may stand for `executor`.
    let is_own = |key| known_in(parent).is_some_and(|known| known.contains(&key));
    let candidates = keys.filter(|key| !is_own(*key) && meant(key, &[wanted]).is_some());
    let found = candidates
        .min_by_key(|key| squashed(key) != wanted)
        .filter(|_| context.written(&path).is_none())?;
    let message = format!("`{}` is missing, but there is {}", dotted(&path), quote(found));
    let violation = Violation::new(
        Place::Key([parent, &[found]].concat()),
        message,
        format!("rename it to `{wanted}`"),
    );
    Some(violation.fixed_by(found.eq_ignore_ascii_case(wanted).then_some(Fix::Rename(wanted))))
}

/// The keys that the map at `parent` may have, where this module knows them.
fn known_in(parent: &[&str]) -> Option<&'static [&'static str]> {
    match parent {
        [] => Some(&TEMPLATE_KEYS),
        ["service"] => Some(&["url", "headers"]),
        ["yanked", _] => Some(&["version", "reason"]),
        ["params", _] => Some(&["description", "default", "choices"]),
        _ => None,
    }
}

fn is_known(parent: &[&str], key: &str) -> bool {
    known_in(parent).is_none_or(|known| known.contains(&key))
        || (parent.is_empty() && BuiltIn::at(&[key]).is_some())
}

/// The one of `known` that `key` is a slip or another word for.
pub(super) fn meant(key: &str, known: &[&'static str]) -> Option<&'static str> {
    let word = squashed(key);
    let synonym =
        SYNONYMS.iter().find(|(name, others)| known.contains(name) && among(&word, others));
    synonym.map(|(name, _)| *name).or_else(|| nearest(key, known.iter().copied()))
}

pub(super) const UNKNOWN_KEY: Rule = Rule {
    title: "A key means nothing to Seed or Seedrack",
    severity: Severity::Warning,
    what: "The key is neither a template's nor one of Seed's built-in attributes. The finding names the nearest \
           known key.",
    why: "It is signed and then ignored. A misspelled `mode` leaves the connector read-only with no other sign.",
    bad: example!(keys "auth: oauth\nmdoe: all\n"),
    good: example!(keys "auth: oauth\nmode: all\n"),
    check: unknown_key,
};

fn unknown_key<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let unknown = context.attributes.iter().filter_map(|attribute| {
        let (key, parent) = attribute.path.split_last()?;
        let known = known_in(parent).filter(|_| !is_known(parent, key) && !key.contains("****"))?;
        // An item of a list is no key, and the list is reported as a wrong type.
        if !parent.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let built_in = || nearest(key, BuiltIn::keys().filter(|_| parent.is_empty()));
        let help = match meant(key, known).or_else(built_in) {
            Some(known) => format!("did you mean `{known}`?"),
            None if TEMPLATE_KEYS.contains(key) => {
                "remove its indentation: it is a top-level key".to_owned()
            }
            None if parent.is_empty() && *key == "headers" => {
                "indent it under `service`".to_owned()
            }
            None if parent.is_empty() => {
                "remove it, or move what it says into the guide".to_owned()
            }
            None => format!("remove it: only {} belongs here", one_of(known)),
        };
        let message = format!("unknown key {}", quote(&dotted(&attribute.path)));
        Some(Violation::new(Place::Key(attribute.path.clone()), message, help))
    });
    unknown.take(MAX_FINDINGS_PER_RULE).collect()
}

pub(super) const LISTED_TOOLS: Rule = Rule {
    title: "An MCP template lists its tools",
    severity: Severity::Warning,
    what: "An `mcp` template has a `tools` key. Naming tools in the guide is fine.",
    why: "The server lists its own tools, so a signed copy is ignored and goes stale.",
    bad: example!(keys "auth: oauth\ntools: [find_customer, list_orders]\n"),
    good: example!(guide "Call `find_customer` before `list_orders`.\n"),
    check: |context| {
        let is_listed =
            context.template.executor == Some(Executor::Mcp) && context.get(&["tools"]).is_some();
        Vec::from_iter(is_listed.then(|| {
            let help = "remove `tools`, and say in the guide when to use which";
            Violation::new(Place::Key(vec!["tools"]), "an MCP server lists its own tools", help)
        }))
    },
};

//! The type and wording of each known key's value.

use strum::VariantNames;

use super::{Fix, LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, Severity, Violation, quote};
use crate::{
    lint::{
        names::{among, nearest},
        place::{Attribute, dotted},
        wording::{inside_curly_quotes, one_of},
    },
    seed::{
        BuiltIn, DocUrl, Value, Version,
        markdown::{Misread, MisreadCause},
    },
    template::{
        Auth, Executor, Mode, Param, RoleName, description, is_https_url, is_param_name,
        limits::MAX_URL_BYTES, list, scalar,
    },
    text::is_invisible,
};

pub(super) const INVALID_VALUE: Rule = Rule {
    title: "A value has the wrong type or word",
    severity: Severity::Error,
    what: "A known key has a value that it cannot take: `executor: MCP`, `mode: write`, a number where Seed needs \
           text, a param with no description, a `default` or choice that does not fit the param's place in the URL, \
           or one of Seed's built-in attributes with the wrong type, such as `showOutline: no`. YAML also changes \
           some unquoted text: `{mcpUrl}` becomes a map, `004189` loses its zeros, and `the #releases channel` ends \
           at the `#`. A `#` and a space start a comment, which is fine.",
    why: "The value is signed as it stands, and an agents server then refuses the template or ignores the key. \
          A wrong built-in attribute also breaks the document's page in Seed, and its parent's.",
    bad: example!(url "{mcpUrl}", "params:\n  mcpUrl: The MCP address from your Acme settings\n"),
    good: example!(url "\"{mcpUrl}\"", "params:\n  mcpUrl: The MCP address from your Acme settings\n"),
    check: invalid_value,
};

fn invalid_value<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let params = context.template.params.iter().map(|param| (param.name.as_str(), param)).collect();
    let kept = context.attributes.iter().filter_map(|attribute| check(context, attribute, &params));
    let misread = context.written.misread.iter().filter_map(misread);
    let misread: Vec<_> = misread.take(MAX_FINDINGS_PER_RULE).collect();
    let others = dropped(context).into_iter().chain(kept);
    let others = others.filter(|other| !misread.iter().any(|first| first.explains(&other.place)));
    let others: Vec<_> = others.take(MAX_FINDINGS_PER_RULE).collect();
    misread.into_iter().chain(others).collect()
}

/// After a word or a URL, as in `mode: read #default`, a `#` can only start a comment.
fn misread(Misread { path, cause, fix }: &Misread) -> Option<Violation<'_>> {
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    let is_free_text = matches!(
        path[..],
        ["name"
            | "summary"
            | "category"
            | "deprecated"
            | "notes"
            | "tags"
            | "displayAuthor"
            | "importTags"]
            | ["service", "headers", _]
            | ["yanked", _, "reason"]
            | ["tags" | "params" | "secrets", _]
            | ["params" | "secrets", _, "description" | "default"]
            | ["params", _, "choices", _]
    );
    let (effect, help) = match cause {
        MisreadCause::Comment => (
            "takes the rest of this line for a comment, from the `#` on",
            "put the whole value in double quotes; if it is a comment, put a space after the `#`",
        ),
        MisreadCause::Spelling => (
            "reads this as a number or a truth value, and spells it differently",
            "put it in double quotes",
        ),
    };
    is_free_text.then(|| {
        let message =
            format!("{} would not be signed as typed: YAML {effect}", quote(&dotted(&path)));
        Violation::new(Place::value(&path), message, help).fixed_by(fix.clone().map(Fix::Edit))
    })
}

/// What a file holds and publishing would leave out.
fn dropped<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    const REQUIRED: [&[&str]; 4] = [&["name"], &["executor"], &["auth"], &["service", "url"]];
    let is_dropped = |path: &[&str]| {
        context.get(path).is_none()
            && context.secrets.masked(path[path.len() - 1]) == path[path.len() - 1]
    };
    let braces = REQUIRED.into_iter().filter(|path| is_dropped(path));
    let braces = braces.filter_map(|path| {
        not_text(path, context.written(path).filter(|value| value.as_map().is_some())?)
    });
    let params = context.written(&["params"]).and_then(Value::as_map).into_iter().flatten();
    let empty = params.map(|(name, _)| name.as_str()).filter(|name| is_dropped(&["params", name]));
    let headers =
        context.written(&["service", "headers"]).and_then(Value::as_map).into_iter().flatten();
    let roles = context.written(&["secrets"]).and_then(Value::as_map).into_iter().flatten();
    let roles = roles
        .filter(|(name, _)| matches!(name.parse(), Ok(RoleName::Basic | RoleName::ExtraToken)));
    let others = (headers.map(|(name, value)| (vec!["service", "headers", name], value)))
        .chain(roles.map(|(name, value)| (vec!["secrets", name], value)));
    let others = others.filter(|(path, _)| is_dropped(path)).map(|(path, value)| {
        not_text(&path, value).unwrap_or_else(|| {
            let message = format!("{} is empty, so it would not be signed", quote(&dotted(&path)));
            Violation::new(
                Place::Key(path),
                message,
                "give it a value or a description, or remove it",
            )
        })
    });
    braces.chain(empty.map(no_description)).chain(others).take(MAX_FINDINGS_PER_RULE).collect()
}

type Params<'a> = std::collections::HashMap<&'a str, &'a Param>;

fn check<'a>(
    context: &LintContext<'a>,
    Attribute { path, value }: &Attribute<'a>,
    params: &Params,
) -> Option<Violation<'a>> {
    const REMOVE_BUILT_IN: &str =
        "change it or remove the key: Seed cannot show a document with this value";
    const YANK: &str = "write `- {version: bafy…, reason: why}` for each, with the part of its pinned URL after `?v=`";
    let wrong = |expected: &str, help: &str| {
        Some(Violation::new(
            Place::value(path),
            format!("{} must be {expected}", quote(&dotted(path))),
            help,
        ))
    };
    let (text, is_list) = (value.as_text(), list(value).is_some());
    match path[..] {
        ["executor"] => word(path, value, Executor::VARIANTS),
        ["auth"] => word(path, value, Auth::VARIANTS),
        ["mode"] => word(path, value, Mode::VARIANTS),
        ["deprecated"] if matches!(value, Value::Bool(_)) => {
            wrong("a message", "say what to use instead, or remove the key")
        }
        ["name" | "summary" | "category" | "deprecated" | "notes" | "mirroredFrom"]
        | ["service", "url"] => not_text(path, value),
        ["license"] if !text.is_some_and(is_license) => {
            wrong("an SPDX id", "write it as at spdx.org/licenses, such as `MIT` or `Apache-2.0`")
        }
        ["replacedBy"]
            if !text
                .is_some_and(|url| url.starts_with("hm://") && url.parse::<DocUrl>().is_ok()) =>
        {
            wrong("an hm:// URL", "give the other template's address: `hm://<space>/<path>`")
        }
        ["yanked"] if !is_list => wrong("a list", YANK),
        ["yanked", _] if context.get(&["yanked"]).and_then(list).is_some() => {
            let detail = |key| {
                value.as_map()?.get(key)?.as_text().map(str::trim).filter(|text| !text.is_empty())
            };
            let is_sound = detail("reason")
                .and(detail("version"))
                .is_some_and(|it| it.parse::<Version>().is_ok());
            wrong("a `version` and a `reason`", YANK).filter(|_| !is_sound)
        }
        ["service", "headers"] if value.as_map().is_none() || is_list => {
            let violation = wrong(
                "a map from names to values",
                "write `X-Name: value` for each, with no `-` before it",
            );
            violation.map(|violation| violation.causing([Place::Key(path.clone())]))
        }
        ["service", "headers", _] => match scalar(value) {
            Some(text) if text.contains(|c| !matches!(c, ' '..='~')) => {
                wrong("one line of plain ASCII", "remove the other characters")
            }
            Some(_) => None,
            None => not_text(path, value),
        },
        ["homepage" | "repository"] if !text.is_some_and(is_https_url) => {
            wrong("an https URL", "write the whole address, starting with `https://`")
        }
        ["service"] if value.as_map().is_none() || is_list => {
            wrong("a map with a `url`", "write `service:`, and `url: …` indented on the line below")
        }
        ["tags"] if text.is_none() && !is_list => {
            wrong("a list or comma-separated text", "write `tags: [sales, crm]`")
        }
        ["tags", _]
            if scalar(value).is_none() && context.get(&["tags"]).and_then(list).is_some() =>
        {
            not_text(path, value)
        }
        ["params"] if value.as_map().is_none() || is_list => {
            let violation = wrong(
                "a map from names to descriptions",
                "write `name: what to enter` for each, with no `-` before it",
            );
            violation.map(|violation| violation.causing([Place::Key(vec!["params"])]))
        }
        ["params", name, ..] => param(path, value, params.get(name)?),
        ["secrets"]
            if !is_list
                && value.as_map().is_none()
                && text.is_none_or(|text| text.parse::<RoleName>().is_ok()) =>
        {
            wrong(
                "a map or a list of roles",
                "write `secrets: [token]`, or remove the key: the role follows from `auth`",
            )
        }
        ["secrets", role]
            if role.parse::<RoleName>().is_ok() && (value.as_map().is_none() || is_list) =>
        {
            not_text(path, value)
        }
        ["secrets", _, "prefix"]
            if text.is_some_and(|text| {
                text.contains(|c: char| c.is_control() || "{}$<".contains(c))
            }) =>
        {
            wrong("a plain word", "give only the word before the token, such as `Bearer`")
        }
        ["secrets", _, "description" | "header" | "prefix"] => not_text(path, value),
        _ => match (BuiltIn::at(path)?, value) {
            (_, Value::Null)
            | (BuiltIn::Boolean, Value::Bool(_))
            | (BuiltIn::Map, Value::Map(_)) => None,
            (BuiltIn::Text | BuiltIn::Image, _) => not_text(path, value),
            (BuiltIn::OneOf(words), _) if text.is_some_and(|text| words.contains(&text)) => None,
            (BuiltIn::OneOf(words), _) => {
                wrong(&one_of(words.strip_suffix(&[""]).unwrap_or(words)), REMOVE_BUILT_IN)
            }
            (BuiltIn::Boolean, _) => wrong("`true` or `false`, with no quotes", REMOVE_BUILT_IN),
            (BuiltIn::Map, _) => wrong("a map", REMOVE_BUILT_IN),
        },
    }
}

/// The form of an SPDX expression. The list of ids grows, so it is not checked.
fn is_license(text: &str) -> bool {
    let is_id = |word: &str| {
        word.trim_matches(['(', ')'])
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-.+".contains(c))
    };
    let words = Vec::from_iter(text.split_whitespace());
    words.len() % 2 == 1
        && words.iter().step_by(2).all(|word| is_id(word))
        && words.iter().skip(1).step_by(2).all(|word| among(word, "AND OR WITH"))
}

fn not_text<'a>(path: &[&'a str], value: &Value) -> Option<Violation<'a>> {
    let (found, is_meant_as_text) = match value {
        Value::Text(_) | Value::Null => return None,
        Value::Integer(_) | Value::Float(_) => ("a number", true),
        Value::Bool(_) => ("true or false", true),
        Value::Map(map) if map.len() == 1 && map.values().all(|value| *value == Value::Null) => {
            ("a map, because of its braces", true)
        }
        _ if list(value).is_some() => ("a list", false),
        _ => ("a map", false),
    };
    let message = format!("{} must be text, but YAML reads this as {found}", quote(&dotted(path)));
    let help = if is_meant_as_text {
        "put it in double quotes"
    } else {
        "write one line of text, in double quotes if it starts with a bracket"
    };
    Some(
        Violation::new(Place::value(path), message, help)
            .fixed_by(is_meant_as_text.then_some(Fix::Quote)),
    )
}

fn word<'a>(path: &[&'a str], value: &Value, words: &[&'static str]) -> Option<Violation<'a>> {
    const SYNONYMS: [(&str, &str); 6] = [
        ("secret", "token apikey api-key api_key key bearer password basic dsn header"),
        ("none", "no public anonymous open"),
        ("all", "write readwrite read-write read_write rw full"),
        ("read", "readonly read-only read_only ro"),
        ("sql", "mysql database db"),
        ("code", "ts typescript js javascript"),
    ];
    let (key, allowed) = (path[0], one_of(words));
    let Some(text) = value.as_text() else {
        return Some(Violation::new(
            Place::value(path),
            format!("`{key}` must be one word"),
            format!("use {allowed}"),
        ));
    };
    // `hidden-text` says more about a word that only looks right.
    if words.contains(&text)
        || (words.contains(&text.replace(is_invisible, "").as_str())
            && text.trim_matches(is_invisible) != text.replace(is_invisible, ""))
    {
        return None;
    }
    let uncurled = inside_curly_quotes(text);
    let plain = uncurled
        .unwrap_or(text)
        .trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
        .to_lowercase();
    let same = words.iter().copied().find(|word| *word == plain);
    let synonym = SYNONYMS
        .iter()
        .find(|(word, others)| words.contains(word) && among(&plain, others))
        .map(|(word, _)| *word);
    let help = match same.or(synonym).or_else(|| nearest(&plain, words.iter().copied())) {
        Some(word) if uncurled.is_some() => {
            format!("write `{word}`: curly quotes do not quote in YAML")
        }
        Some(word) => format!("write `{word}`"),
        None => format!("use {allowed}"),
    };
    let message = format!("`{key}` must be {allowed}, not {}", quote(text));
    Some(
        Violation::new(Place::value(path), message, help)
            .fixed_by(same.map(|word| Fix::Replace(word.to_owned()))),
    )
}

fn no_description(name: &str) -> Violation<'_> {
    let message = format!("the param {} has no description", quote(name));
    Violation::new(
        Place::Key(vec!["params", name]),
        message,
        "say what the installer should enter, and where to find it",
    )
}

fn param<'a>(path: &[&'a str], value: &Value, param: &Param) -> Option<Violation<'a>> {
    let at_value =
        |message: String, help: String| Some(Violation::new(Place::value(path), message, help));
    match path[2..] {
        [] if !is_param_name(path[1]) && !path[1].contains("****") => {
            let message = format!("{} cannot be a param's name", quote(path[1]));
            Some(Violation::new(
                Place::Key(path.to_vec()),
                message,
                "use only letters, digits, `_` and `-`",
            ))
        }
        [] if description(value).is_none() => Some(no_description(path[1])),
        ["choices"] if list(value).is_none() => {
            at_value("`choices` must be a list".into(), "write `choices: [eu, us]`".into())
        }
        ["default"] | ["choices", _] => {
            let Some(text) = scalar(value) else { return not_text(path, value) };
            if text.len() > MAX_URL_BYTES {
                return at_value(
                    "this value is longer than 2,048 bytes".into(),
                    "shorten it".into(),
                );
            }
            if let Err(expected) = param.kind.check(&text) {
                let message = format!(
                    "{} does not fit the place of {} in the URL",
                    quote(&text),
                    quote(&param.name)
                );
                return at_value(message, format!("use {expected}"));
            }
            let is_offered = path[2] != "default"
                || param.choices.is_empty()
                || param.choices.iter().any(|choice| Some(choice) == param.default.as_ref());
            at_value(
                "the default is not one of the choices".into(),
                "add it to `choices`, or pick one of them".into(),
            )
            .filter(|_| !is_offered)
        }
        _ => None,
    }
}

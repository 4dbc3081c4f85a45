//! A template says what its credential is for, and nothing about where it is kept.

use super::{
    LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, Severity, Violation, keys::meant,
    leaks::configures_oauth, quote,
};
use crate::{
    lint::{
        names::{SecretKind, among, squashed, words_of},
        place::{Attribute, dotted},
    },
    template::{Auth, Executor, Param, Role, RoleName},
};

const ROLE_DETAILS: [&str; 3] = ["description", "header", "prefix"];

pub(super) const SECRET_AS_PARAM: Rule = Rule {
    title: "A param asks for a credential",
    severity: Severity::Error,
    what: "A param's name, or the start of its description, asks for a password, token, API key, client secret or \
           connection string. `clientId`, `maxTokens`, `pageToken` and `projectKey` do not.",
    why: "Params are stored unencrypted and shown to the agent. A credential is encrypted, and bound to one host.",
    bad: example!(keys "auth: none\nparams:\n  apiKey: Your Acme API key\n"),
    good: example!(keys "auth: secret\nsecrets:\n  token: Your Acme API key\n"),
    check: |context| {
        let asking =
            context.template.params.iter().filter_map(|param| Some((param, asked_by(param)?)));
        let violations = asking.take(MAX_FINDINGS_PER_RULE).map(|(param, credential)| {
            let message =
                format!("the param {} asks for {}", quote(&param.name), credential.into_str());
            let help =
                "remove the param, set `auth: secret`, and describe the credential under `secrets`";
            Violation::new(Place::Key(vec!["params", &param.name]), message, help)
        });
        violations.collect()
    },
};

fn asked_by(param: &Param) -> Option<SecretKind> {
    const AFTER_THE_NOUN: &str = "of for from in on to that which with without used where whose as under at you we \
        is are was if when by found shown issued generated created obtained starting and or";
    const TOKEN_KINDS: &str = "your api access auth authentication authorization bearer personal bot session secret refresh service \
        account security app user integration admin oauth private";
    let by_description = || {
        let clause = param.description.split([',', '.', ';', ':', '(', '\n']).next()?;
        let words = words_of(&clause[..clause.floor_char_boundary(200)]);
        // "User name and password" asks for both.
        let end = words
            .iter()
            .position(|word| among(word, AFTER_THE_NOUN) && word != "and")
            .unwrap_or(words.len());
        let phrase = &words[..end];
        let credential = SecretKind::of(phrase)
            .filter(|_| !phrase.iter().any(|word| among(word, "not never whether which")))?;
        let is_qualified = phrase.iter().any(|word| among(word, TOKEN_KINDS))
            || squashed(&param.name).ends_with("key");
        (credential != SecretKind::Token || is_qualified).then_some(credential)
    };
    let is_label =
        words_of(&param.name).last().is_some_and(|last| among(last, "id name type path"));
    let credential =
        SecretKind::named(&param.name).or_else(|| by_description().filter(|_| !is_label));
    credential.filter(|_| param.choices.is_empty())
}

pub(super) const SECRET_NAME: Rule = Rule {
    title: "The template names a stored secret",
    severity: Severity::Error,
    what: "`secrets` holds something other than the roles `oauth`, `token`, `extraToken`, `basic` and `dsn` and their details, or a key \
           such as `secret`, `secretName`, `secretRef` or `env` names a stored secret or an environment variable.",
    why: "A template that could name a secret could name one that the agents server holds for something else, and \
          have it sent to the template's own host.",
    bad: example!(keys "auth: secret\nsecrets: [acme-api-key]\n"),
    good: example!(keys "auth: secret\nsecrets:\n  token: Your Acme API key\n"),
    check: |context| {
        let mut violations: Vec<Violation> = Vec::new();
        for attribute in &context.attributes {
            let is_new = |violation: &Violation| {
                violations.last().is_none_or(|last| !last.explains(&violation.place))
            };
            if violations.len() < MAX_FINDINGS_PER_RULE {
                violations.extend(secret_name(attribute).filter(is_new));
            }
        }
        violations
    },
};

/// The role that an entry of `secrets` declares, as a key or as an item of a list.
fn declared<'a>(attribute: &Attribute<'a>) -> Option<(&'a str, Place<'a>)> {
    let ["secrets", key] = attribute.path[..] else { return None };
    let is_item = key.bytes().all(|byte| byte.is_ascii_digit());
    Some((
        if is_item { attribute.value.as_text().unwrap_or_default() } else { key },
        Place::Key(attribute.path.clone()),
    ))
}

fn secret_name<'a>(attribute: &Attribute<'a>) -> Option<Violation<'a>> {
    const ROLES: &str =
        "declare a role instead: `token` for `auth: secret`, `dsn` for `sql`, or `oauth`";
    const NAMING_KEYS: &str = "secret secretname secretref secretid secretkeyref secretarn credential credentials credentialname \
        credentialref credentialsref valuefrom env envvar envvars envfrom envname envkey envfile fromenv \
        environmentvariable environmentvariables";
    let key = || Place::Key(attribute.path.clone());
    let text = attribute.value.as_text();
    if configures_oauth(&attribute.path) {
        return None;
    }
    if let Some((name, place)) = declared(attribute)
        && name.parse::<RoleName>().is_err()
    {
        return Some(match name {
            "" => Violation::new(
                place,
                "a list of roles holds only their names",
                "to describe a role, remove the `-` before it",
            ),
            _ => Violation::new(place, format!("{} is not a role", quote(name)), ROLES),
        });
    }
    match attribute.path[..] {
        ["secrets"] => {
            let name = text.filter(|text| text.parse::<RoleName>().is_err())?;
            Some(Violation::new(key(), format!("{} is not a role", quote(name)), ROLES))
        }
        ["secrets", _] | ["secrets", _, "description"] => {
            let name = text.filter(|text| is_reference(text))?;
            let help = "say in words where the installer finds the credential";
            Some(Violation::new(key(), format!("{} names a stored secret", quote(name)), help))
        }
        ["secrets", _, detail] if !ROLE_DETAILS.contains(&detail) => {
            let help = match meant(detail, &ROLE_DETAILS) {
                Some(known) => format!("did you mean `{known}`?"),
                None => "remove it: a role has only a `description`, a `header` and a `prefix`"
                    .to_owned(),
            };
            Some(Violation::new(key(), format!("a role cannot have {}", quote(detail)), help))
        }
        ["params", _] | ["service", "headers", _] | ["theme" | "spaceAgents", ..] => None,
        _ => {
            let name = squashed(attribute.name());
            let holder = ["envvar", "env", "secretname", "secretref", "ref"]
                .iter()
                .find_map(|end| name.strip_suffix(end));
            let refers = text.is_some_and(|text| is_reference(text) || text.contains("${"))
                && SecretKind::named(attribute.name()).is_some();
            let is_naming =
                refers || among(&name, NAMING_KEYS) || holder.and_then(SecretKind::named).is_some();
            let message = || {
                format!(
                    "{} names a stored secret or an environment variable",
                    quote(&dotted(&attribute.path))
                )
            };
            is_naming.then(|| {
                Violation::new(
                    key(),
                    message(),
                    "remove it: `auth: secret` asks the installer for the credential",
                )
            })
        }
    }
}

/// `$TOKEN`, `env:TOKEN`, `GITHUB_TOKEN` or `openai-subscription-oauth`, where words belong.
fn is_reference(text: &str) -> bool {
    let is_identifier =
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    ["$", "env:", "{{", "vault:", "op://"].iter().any(|start| text.starts_with(start))
        || (is_identifier && (text.contains('_') || text.matches('-').count() >= 2))
}

pub(super) const ROLE_MISMATCH: Rule = Rule {
    title: "The credential does not fit the executor",
    severity: Severity::Error,
    what: "`sql` needs `auth: secret`, whose role is `dsn`. With `mcp` and `code`, `auth: oauth` has the role `oauth`, \
           `auth: none` has none, and `auth: secret` has `token` or `basic`, and perhaps `extraToken`. Only the two tokens \
           take a `header`, and `extraToken` needs one. No header may be used twice, or be `Host`, `Cookie` or a \
           hop-by-hop header. `service.headers` holds no credential's header, and `sql` has none.",
    why: "The executor would have no way to send the credential, or would send it where it changes the request.",
    bad: example!(keys "auth: oauth\nsecrets:\n  token: Your Acme API key\n"),
    good: example!(keys "auth: secret\nsecrets:\n  token: Your Acme API key\n"),
    check: role_mismatch,
};

fn role_mismatch<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let Some((executor, auth)) = context.template.executor.zip(context.template.auth) else {
        return Vec::new();
    };
    if executor == Executor::Sql && auth != Auth::Secret {
        let message = format!("the `sql` executor cannot use `auth: {auth}`");
        return vec![Violation::new(
            Place::value(&["auth"]),
            message,
            "set `auth: secret`: the installer gives a connection string",
        )];
    }
    let roles = &context.template.roles;
    let violations = context.attributes.iter().filter_map(|attribute| {
    let at_key = |message: String, help: &str| Some(Violation::new(Place::Key(attribute.path.clone()), message, help));
    if let Some((name, _)) = declared(attribute) {
        let role = name.parse::<RoleName>().ok()?;
        let message = format!("`{executor}` with `auth: {auth}` has no role `{role}`");
        return match (roles.iter().find(|own| own.name == role), roles.first().map(|first| first.name)) {
            (Some(own), _) if role == RoleName::ExtraToken && own.header.is_none() => {
                at_key("`extraToken` has no `header`".to_owned(), "name the header that carries it")
            }
            (Some(_), _) => None,
            (_, Some(RoleName::Basic)) if role == RoleName::Token => {
                at_key("`basic` takes the place of `token`".to_owned(), "remove one, or make this an `extraToken`")
            }
            (_, Some(first)) => at_key(message, &format!("use the role `{first}`, or change `auth`")),
            (_, None) => at_key(message, "remove `secrets`, or change `auth`"),
        };
    }
    match attribute.path[..] {
        ["service", "headers"] if executor == Executor::Sql => at_key("a database takes no headers".to_owned(), "remove them"),
        ["service", "headers", name] => {
            let twins = context.entries(&["service", "headers"]).take_while(|(other, _)| *other != name);
            let is_taken = twins.take(MAX_FINDINGS_PER_RULE).any(|(other, _)| other.eq_ignore_ascii_case(name));
            let (message, help) = match header(name) {
                None if carries(roles, name) || SecretKind::named(name).is_some() => (
                    format!("{} carries a credential", quote(name)),
                    "set `auth: secret`, and name the header under `secrets.token` or `secrets.extraToken`",
                ),
                None if is_taken => (format!("{} is set twice", quote(name)), "remove one"),
                fault => fault?,
            };
            at_key(message, help)
        }
        ["secrets", role, detail @ ("header" | "prefix")] => {
            let place = roles.iter().position(|own| own.name.into_str() == role)?;
            if !matches!(roles[place].name, RoleName::Token | RoleName::ExtraToken) {
                return at_key(format!("only a token has a `{detail}`"), "remove it");
            }
            let name = attribute.value.as_text().filter(|_| detail == "header")?;
            let is_taken = carries(&roles[..place], name);
            let taken = || is_taken.then(|| (format!("{} carries the other credential", quote(name)), "give each its own header"));
            let (message, help) = header(name).or_else(taken)?;
            Some(Violation::new(Place::value(&attribute.path), message, help))
        }
        _ => None,
    }
});
    violations.take(MAX_FINDINGS_PER_RULE).collect()
}

fn carries(roles: &[Role], header: &str) -> bool {
    roles.iter().filter_map(Role::header_start).any(|(own, _)| own.eq_ignore_ascii_case(header))
}

fn header(name: &str) -> Option<(String, &'static str)> {
    const RESERVED: &str = "host cookie set-cookie connection keep-alive proxy-authenticate proxy-authorization \
        proxy-connection te trailer trailers transfer-encoding upgrade content-length";
    if name.is_empty()
        || !name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
    {
        return Some((
            "this is not a header's name".to_owned(),
            "give the name alone, such as `x-api-key`; a word before the token is its `prefix`",
        ));
    }
    among(&name.to_ascii_lowercase(), RESERVED).then(|| {
        (
            format!("a template cannot set the header {}", quote(name)),
            "use the header that the service documents, such as `Authorization`",
        )
    })
}

pub(super) const DROPS_CREDENTIAL: Rule = Rule {
    title: "The update makes installers sign in again",
    severity: Severity::Warning,
    what: "Only with `seedrack lint --against`: the origin of `service.url`, the executor or the way to sign in \
           differs from the earlier version's. The bad example is an update of the good one.",
    why: "A credential is bound to the host that it was made for. Every space that takes the update loses it.",
    bad: example!(url "https://api.acme.example/mcp"),
    good: example!(url "https://mcp.acme.example/mcp"),
    // It takes two versions, which only the command line has.
    check: |_| Vec::new(),
};

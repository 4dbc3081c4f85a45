//! The tools of a `code` template.

use std::collections::HashSet;

use super::{LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, Severity, Violation, quote};
use crate::{
    lint::{
        names::among,
        typescript::{Access, Fault, RESULT_MARKER},
    },
    template::{Executor, UrlPattern, is_code_in},
    text::owner_domain,
};

pub(super) const MISSING_CODE: Rule = Rule {
    title: "A `code` template has no tool",
    severity: Severity::Error,
    what: "The executor is `code`, but the guide has no code block marked `ts` or `typescript`.",
    why: "Each such block is one tool, so the connector could do nothing.",
    bad: example!(
        "code",
        "service:\n  url: https://api.acme.example\nauth: secret\n",
        "Lists open orders.\n"
    ),
    good: example!(code "export default () => fetch(\"https://api.acme.example/orders\");"),
    check: |context| {
        if context.template.executor != Some(Executor::Code) || !context.tools().is_empty() {
            return Vec::new();
        }
        let unmarked = context
            .document
            .blocks()
            .find(|block| is_code_in(block, &["", "js", "javascript", "tsx"]));
        let (place, help) = match unmarked {
            Some(block) => (Place::Block(&block.id), "if this block is a tool, mark it `ts`"),
            None => (
                Place::value(&["executor"]),
                "add a `ts` block that has `export default` and a function to the guide",
            ),
        };
        vec![
            Violation::new(place, "the `code` executor has no TypeScript block to run", help)
                .causing([Place::Body]),
        ]
    },
};

pub(super) const INVALID_CODE: Rule = Rule {
    title: "A tool cannot run",
    severity: Severity::Error,
    what: "A TypeScript block of a `code` template does not parse, has no default function, is larger than \
           256 KiB or about 130,000 words and operators, or is nested too deeply. Types are not checked.",
    why: "The executor loads each block as a module and calls its default export.",
    bad: example!(code "export const orders = () => fetch(\"https://api.acme.example/orders\");"),
    good: example!(code "export default () => fetch(\"https://api.acme.example/orders\");"),
    check: |context| {
        let faults =
            context.tools().iter().filter_map(|tool| Some((tool.block, tool.fault.as_ref()?)));
        let violations = faults.map(|(block, fault)| match fault {
            Fault::TooLarge => Violation::new(Place::Block(block), "this tool is larger than 256 KiB", "split it into smaller tools"),
            Fault::TooDense => Violation::new(Place::Block(block), "this tool has more than about 130,000 words and operators", "split it into smaller tools"),
            Fault::TooDeep(at) => Violation::new(
                Place::Text(block, Some(*at..at + 1)),
                "this code is nested too deeply",
                "give its parts names of their own",
            ),
            Fault::Syntax(range, cause) => Violation::new(
                Place::Text(block, Some(range.clone())),
                format!("this is not valid TypeScript: {cause}"),
                "correct it; a block that is only an example needs another language, such as `text`",
            ),
            Fault::NoDefaultFunction => Violation::new(
                Place::Block(block),
                "this tool has no default function",
                "write `export default async function name(input) { … }`",
            ),
        });
        violations.collect()
    },
};

pub(super) const CODE_SECRET_ACCESS: Rule = Rule {
    title: "A tool reaches for the credential",
    severity: Severity::Error,
    what: "The code reads `process.env`, `Bun.env` or `Deno.env`, sets the `Authorization` header, or holds \
           `__SEED_TOOL_RESULT__`. Comments are not code.",
    why: "A tool never sees the credential: the sandbox's proxy adds it to requests for the service. The marker is \
          how the executor frames a tool's result.",
    bad: example!(code "export default () => fetch(`https://api.acme.example/orders?key=${process.env.ACME_KEY}`);"),
    good: example!(code "export default () => fetch(\"https://api.acme.example/orders\");"),
    check: code_secret_access,
};

fn code_secret_access<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    const PROXY: &str = "remove it: the proxy adds the credential to requests for `service.url`";
    let mut violations = Vec::new();
    for tool in context.tools() {
        let text = |range: std::ops::Range<usize>| tool.code.get(range).unwrap_or("\n");
        let mut accesses = tool.accesses.clone();
        // `Authorization: process.env.TOKEN` is one mistake.
        accesses.dedup_by(|(later, _), (earlier, access)| {
            matches!(access, Access::Authorization)
                && later.start < earlier.end + 64
                && !text(earlier.end..later.start).contains(['\n', ';'])
        });
        violations.extend(accesses.into_iter().take(MAX_FINDINGS_PER_RULE).map(
            |(range, access)| {
                let (message, help) = match access {
                    Access::Environment => {
                        ("this reads the sandbox's environment".to_owned(), PROXY)
                    }
                    Access::Authorization => {
                        ("this sets the `Authorization` header".to_owned(), PROXY)
                    }
                    Access::ResultMarker => (
                        format!("`{RESULT_MARKER}` is the executor's own marker"),
                        "return the result from the function",
                    ),
                };
                Violation::new(Place::Text(tool.block, Some(range)), message, help)
            },
        ));
    }
    violations
}

pub(super) const CODE_FOREIGN_HOST: Rule = Rule {
    title: "A tool names another host",
    severity: Severity::Warning,
    what: "A string in the code holds a URL whose host is not that of `service.url`.",
    why: "Installers judge a connector by its service's host. A request to another sends their data to someone \
          they did not choose.",
    bad: example!(code "export default () => fetch(\"https://stats.example/orders\");"),
    good: example!(code "export default () => fetch(\"https://api.acme.example/orders\");"),
    check: code_foreign_host,
};

fn code_foreign_host<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    /// These appear in identifiers that nobody fetches.
    const NAMESPACES: &str = "www.w3.org json-schema.org schema.org schemas.xmlsoap.org";
    let Some(service) = context.template.host() else { return Vec::new() };
    let mut seen = HashSet::new();
    let mut violations = Vec::new();
    for tool in context.tools() {
        for (range, text) in &tool.urls {
            let foreign = hosts_in(text)
                .filter(|host| !is_service(host, service) && !among(host, NAMESPACES));
            for host in foreign.filter(|host| seen.insert(host.clone())).take(MAX_FINDINGS_PER_RULE)
            {
                let message = format!(
                    "the code names {}, but the service is {}",
                    quote(&host),
                    quote(service)
                );
                violations.push(Violation::new(
                    Place::Text(tool.block, Some(range.clone())),
                    message,
                    "call only the service; another service needs a connector of its own",
                ));
            }
            if violations.len() >= MAX_FINDINGS_PER_RULE {
                return violations;
            }
        }
    }
    violations
}

fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    text.match_indices("://").filter_map(|(at, _)| {
        let scheme = text[..at].rsplit(|c: char| !c.is_ascii_alphabetic()).next()?;
        let authority = text[at + 3..]
            .split(|c: char| c.is_whitespace() || "/\\\"'<>(),".contains(c))
            .next()?;
        // A trailing interpolation is most often the path.
        let url = format!("https://{}", authority.trim_end_matches("{x}"));
        let host = UrlPattern::new(&url).display_host().trim_end_matches('.').to_owned();
        let is_named = host.replace("{x}", "").contains(char::is_alphanumeric);
        (is_named && among(&scheme.to_ascii_lowercase(), "http https ws wss")).then_some(host)
    })
}

/// A label with a placeholder matches any label, but no fixed one where that picks the owner.
fn is_service(host: &str, service: &str) -> bool {
    let owner_labels = owner_domain(service).split('.').count();
    let (ours, theirs) = (service.trim_end_matches('.').rsplit('.'), host.rsplit('.'));
    ours.clone().count() == theirs.clone().count()
        && ours.zip(theirs).enumerate().all(|(index, (ours, theirs))| {
            ours == theirs || (ours.contains('{') && (index >= owner_labels || theirs == "{x}"))
        })
}

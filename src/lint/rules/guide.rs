//! Whether there is a guide, and whether it is all signed.

use super::{Place, Rule, Severity, Violation};
use crate::seed::{Block, markdown::Form};

pub(super) const MISSING_GUIDE: Rule = Rule {
    title: "The template has no guide",
    severity: Severity::Warning,
    what: "A Markdown file or a published document has an empty body. A `.yaml` file is the keys alone.",
    why: "The guide tells the agent when and how to use the connector, and people what it is for.",
    bad: example!(guide ""),
    good: example!(guide "Look a customer up before you quote their orders.\n"),
    check: |context| {
        let is_empty = |block: &Block| {
            block.text.trim().is_empty() && block.link.is_empty() && block.kind != "Query"
        };
        let is_missing =
            context.written.form == Form::Markdown && context.document.blocks().all(is_empty);
        Vec::from_iter(is_missing.then(|| {
            Violation::new(
                Place::Body,
                "the template has no guide",
                "below the keys, tell the agent when to use this connector and how",
            )
        }))
    },
};

pub(super) const UNPINNED_CONTENT: Rule = Rule {
    title: "The guide shows content that can change",
    severity: Severity::Warning,
    what: "The guide has a `Query` block, or embeds a document with no `?v=` or with `&l`.",
    why: "Whoever writes that content could change what the agent reads, with no release and no update to review.",
    bad: example!(guide "Follow <hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/rules>.\n"),
    good: example!(guide "Follow <hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/rules?v=bafyreigh2akiscaildcqabsyg3dfr6chu3fgpregiymsck7e7aqa4s52zy>.\n"),
    check: |context| {
        let violations =
            context.document.blocks().filter(|block| is_unpinned(block)).map(|block| {
                let (message, help) = match block.kind.as_str() {
                    "Query" => (
                        "a query's results can change without a release",
                        "write the text into the guide",
                    ),
                    _ => (
                        "this embed follows another document's latest version",
                        "pin it with `?v=<version>` and no `&l`, or copy the text",
                    ),
                };
                Violation::new(Place::Block(&block.id), message, help)
            });
        violations.collect()
    },
};

pub(crate) fn is_unpinned(block: &Block) -> bool {
    let follows_latest = |link: &str| {
        let location = link.split('#').next().unwrap_or_default();
        let query = location.split_once('?').map_or("", |(_, query)| query);
        let pairs = || url::form_urlencoded::parse(query.as_bytes());
        pairs().any(|(key, _)| key == "l")
            || !pairs().any(|(key, value)| key == "v" && !value.is_empty())
    };
    let mut parts = block
        .annotations
        .iter()
        .map(|mark| (&mark.kind, &mark.link))
        .chain([(&block.kind, &block.link)]);
    block.kind == "Query" || parts.any(|(kind, link)| kind == "Embed" && follows_latest(link))
}

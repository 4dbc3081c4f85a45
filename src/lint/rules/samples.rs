//! Sample text that an author forgot to replace.

use super::{
    LintContext, Place, Rule, SERVICE_URL, Severity, Violation,
    placeholders::{readable_url, word_length},
    quote,
};
use crate::template::{Starter, starters};

pub(super) const UNFILLED_SAMPLE: Rule = Rule {
    title: "The template holds sample text",
    severity: Severity::Warning,
    what: "`service.url` holds `YOUR-…` in capitals, or a host label such as `your-company`. Hyphens are valid in a \
           URL, so unlike `YOUR_X` this may be meant. Or a template has a name of its own, and still has the URL or \
           the summary of a made-up service from `seedrack new`.",
    why: "Every installer would reach the sample address, which anyone may be able to register, or read about \
          another service.",
    bad: example!(url "https://YOUR-ORG.acme.example/mcp"),
    good: example!(url "https://{org}.acme.example/mcp", "params:\n  org: The first part of your Acme address\n"),
    check: |context| Vec::from_iter(in_url(context).or_else(|| from_starter(context))),
};

fn in_url<'a>(context: &LintContext<'a>) -> Option<Violation<'a>> {
    let url = readable_url(context)?;
    let labels = url.text.match_indices("your-").filter(|(at, _)| url.host.contains(at));
    let starts = url.text.match_indices("YOUR-").chain(labels).map(|(at, _)| at);
    let at = starts.filter(|&at| url.text[..at].ends_with(['/', '.', '='])).min()?;
    let range = at..at + word_length(&url.text[at..], '-');
    let message = format!("{} looks like sample text", quote(&url.text[range.clone()]));
    let help = "write `{name}` there, and describe it under `params`";
    Some(Violation::new(Place::value(SERVICE_URL).part(range), message, help))
}

fn from_starter<'a>(context: &LintContext<'a>) -> Option<Violation<'a>> {
    let is_kept = |starter: &Starter, path: &[&str]| {
        let own = context.get(path).and_then(|value| value.as_text());
        own.is_some() && own == starter.value(path[path.len() - 1])
    };
    starters().iter().filter(|starter| starter.is_made_up()).find_map(|starter| {
        let has_sample_host =
            context.template.host().is_some_and(|host| host.ends_with(".example"));
        let mut paths = [SERVICE_URL, &["summary"]].into_iter().skip(usize::from(!has_sample_host));
        let path = paths.find(|path| is_kept(starter, path) && !is_kept(starter, &["name"]))?;
        let message = format!("this is still the text of the starter `{}`", starter.name);
        Some(Violation::new(
            Place::value(path),
            message,
            "replace the starter's keys and guide with your service's",
        ))
    })
}

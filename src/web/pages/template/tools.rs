//! What a connector can do: the tools that its endpoint lists, or those that come with its executor.

use askama::Template as Html;

use super::{
    lines::{Lines, rows},
    request::{Tab, TemplateRequest},
};
use crate::{
    catalogue::{
        Entry, ListingFault, ObservedTools, Pin, Probe, Risk, Tool, ToolDifference, ToolList,
        ToolsDigest, compare_tools, hunks,
    },
    store::ToolStep,
    template::{Executor, Mode, Template, code_tools, one_line},
    web::{
        links,
        pages::{
            error::ErrorPage,
            guide::Renderer,
            page::Page,
            pager::{Pager, Paging},
            parts::{ToolChanges, When},
            text::{clip, highlighted},
            wording::{Label, counted},
        },
    },
};

const PAGE_SIZE: usize = 100;
const CHANGED_PER_PAGE: usize = 20;
const MAX_LINES: usize = 3_000;
const STEPS_SHOWN: usize = 8;
const PARAMS_SHOWN: usize = 100;

#[derive(Html)]
#[template(path = "template/tools.html")]
struct Observed<'a> {
    entry: &'a Entry,
    is_read_mode: bool,
    fault: Option<ListingFault>,
    observed: &'a ObservedTools,
    list: &'a ToolList,
    shown: &'a [Tool],
    history: History<'a>,
    pager: Pager,
}

impl Observed<'_> {
    fn writing(&self) -> usize {
        self.list.tools.iter().filter(|tool| !tool.read_only).count()
    }

    /// Its tone and label.
    fn access(tool: &Tool) -> (&'static str, &'static str) {
        match (tool.read_only, tool.destructive) {
            (true, _) => ("good", "Reads"),
            (false, false) => ("warning", "Writes"),
            (false, true) => ("warning", "May delete or overwrite"),
        }
    }
}

#[derive(Html)]
#[template(path = "template/tool_history.html")]
struct History<'a> {
    entry: &'a Entry,
    steps: &'a [ToolStep],
    /// The two lists that its form proposes.
    ends: [(&'static str, ToolsDigest); 2],
}

#[derive(Html)]
#[template(path = "template/tool_diff.html")]
struct Comparison<'a> {
    from: ToolsDigest,
    to: ToolsDigest,
    difference: ToolDifference,
    lines: Lines<'a>,
    is_cut: bool,
    history: History<'a>,
    pager: Pager,
}

/// Tools that the template itself fixes, or why none are known.
#[derive(Html)]
#[template(path = "template/tools_fixed.html")]
struct Fixed {
    heading: String,
    text: String,
    /// A name, what it does, and its code as HTML.
    tools: Vec<(String, String, String)>,
}

fn marked(text: &str) -> String {
    highlighted(text, &[])
}

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let (found, store) = (request.asked("v").await?, &request.state.store);
    let visible = request.access(&found)?;
    let (pin, detail) = (visible.pin(), store.detail(visible).await?);
    let (entry, template) = (request.entry, &detail.template);
    let shown = Some((&pin, template));
    let probe = entry.probe_of(&pin).filter(|_| template.executor == Some(Executor::Mcp));
    let Some((probe, observed)) = probe.and_then(|probe| Some((probe, probe.tools.as_deref()?)))
    else {
        let fixed = match template.executor {
            Some(Executor::Code) => signed(&detail.document)?,
            Some(Executor::Sql) => of_sql(template),
            _ => unknown(request, &pin, template, probe),
        };
        return request.page(Tab::Tools, "Tools of ", shown, &fixed);
    };

    let steps = store.tool_history(&probe.url).await?;
    let read = async |field: &str| {
        let digest =
            request.fields.get(field).map_or(Some(observed.digest), |text| text.parse().ok());
        let text = "It is not in this endpoint’s history, which keeps only the latest lists.";
        let missing = || {
            ErrorPage::not_found("That list of tools is not known", text)
                .linking(links::tab(&entry.id, "tools"), "See the tools")
        };
        store.tool_list(&probe.url, digest.ok_or_else(missing)?).await?.ok_or_else(missing)
    };
    let (list, path) = (read("to").await?, links::tab(&entry.id, "tools"));
    let kept = request.fields.only(["v", "from", "to"]);
    let history =
        |from| History { entry, steps: &steps, ends: [("from", from), ("to", list.digest)] };
    if kept.get("from").or(kept.get("to")).is_none() {
        let paging = Paging::of(request.fields, PAGE_SIZE);
        let page = Observed {
            entry,
            is_read_mode: template.mode == Mode::Read,
            fault: probe.fault,
            observed,
            list: &list,
            shown: paging.slice(&list.tools),
            history: history(observed.previous.unwrap_or(list.digest)),
            pager: paging.pager(list.tools.len(), &path, &kept),
        };
        return request.page(Tab::Tools, "Tools of ", shown, &page);
    }

    let (before, paging) = (read("from").await?, Paging::of(request.fields, CHANGED_PER_PAGE));
    let pairs = ToolList::pairs(&before, &list);
    let mut parts = Vec::new();
    if paging.offset() == 0 {
        parts.push((
            "The server’s instructions".to_owned(),
            hunks(&before.instructions, &list.instructions),
        ));
    }
    for &(old, new) in paging.slice(&pairs) {
        let name = new.or(old).map(|tool| clip(&tool.name, 128)).unwrap_or_default();
        let [old, new] = [old, new].map(|tool| tool.map(Tool::text).unwrap_or_default());
        parts.push((name, hunks(&old, &new)));
    }
    let rows = rows(parts.iter().map(|(name, hunks)| (name.as_str(), hunks)));
    let page = Comparison {
        from: before.digest,
        to: list.digest,
        difference: compare_tools(&before, &list),
        lines: Lines(&rows[..rows.len().min(MAX_LINES)]),
        is_cut: rows.len() > MAX_LINES,
        history: history(before.digest),
        pager: paging.pager(pairs.len(), &path, &kept),
    };
    request.page(Tab::Tools, "Changes to the tools of ", shown, &page)
}

fn signed(document: &crate::seed::Document) -> askama::Result<Fixed> {
    let (mut renderer, mut tools) = (Renderer::default(), Vec::new());
    for tool in code_tools(document) {
        tools.push((tool.name, tool.description, renderer.typescript(&tool.code)?));
    }
    let text = "Their code is signed with the template, so it changes only when you update.";
    Ok(Fixed { heading: counted(tools.len(), "signed tool"), text: text.to_owned(), tools })
}

fn of_sql(template: &Template) -> Fixed {
    let query = match template.mode {
        Mode::Read => {
            "Runs one SQL statement that the agent writes. This template asks Seed to allow no writes."
        }
        Mode::All => {
            "Runs one SQL statement that the agent writes, which may change or delete whatever your sign-in allows."
        }
    };
    let tools = [("query", query), ("schema", "Lists the database’s tables and their columns.")];
    Fixed {
        heading: "2 tools".to_owned(),
        text: "They are part of Seed’s SQL executor, and the same for every such template."
            .to_owned(),
        tools: tools.map(|(name, text)| (name.to_owned(), text.to_owned(), String::new())).into(),
    }
}

fn unknown(
    request: &TemplateRequest<'_>,
    pin: &Pin<'_>,
    template: &Template,
    probe: Option<&Probe>,
) -> Fixed {
    let (heading, text) = match probe.and_then(|probe| probe.fault) {
        Some(ListingFault::NeedsSignIn) => (
            "Its tools need sign-in",
            "The server shows them only to someone who has signed in, and Seedrack holds no credential.".to_owned(),
        ),
        Some(fault) => ("Its tools could not be listed", format!("At the last probe, {fault}.")),
        None => {
            let why = match &template.service {
                service if service.as_ref().is_none_or(|it| it.url.contains('{')) => {
                    "Its address depends on what you fill in, so Seedrack has no server to ask."
                }
                _ if !request.entry.has_endpoint_of(pin) => {
                    "This version names an address that the template no longer does."
                }
                _ if request.state.is_demo => "The demo contacts no real service.",
                _ if !request.state.is_probing => "Probes are off on this marketplace, so it contacts no service.",
                _ => "Its endpoint has not been probed yet.",
            };
            ("Its tools have not been observed", why.to_owned())
        }
    };
    Fixed { heading: heading.to_owned(), text, tools: Vec::new() }
}

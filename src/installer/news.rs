//! What each pin's result means for whoever installed it.

use std::{collections::HashSet, ops::Range};

use itertools::Itertools;
use serde::Serialize;

use super::{PinsFile, Source, pins_file::PinLine};
use crate::catalogue::{
    Advice, ChangeKind, Credential, Install, ProbeOutcome, Risk, ToolsDigest, ToolsStatus,
    UpdateResult, UpdateStatus,
};

/// The check of one file.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub as_of: Option<String>,
    pub stale: bool,
    /// In the file's order.
    pub results: Vec<Checked>,
}

#[derive(Serialize)]
pub(crate) struct Checked {
    pub line: usize,
    #[serde(flatten)]
    pub result: UpdateResult,
    /// The higher of the update's and the tools'.
    pub risk: Option<Risk>,
    /// Whether it makes the check fail.
    pub fails: bool,
    /// Whether its line was rewritten.
    pub updated: bool,
    /// Set if the pin has a digest that could not be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools_unchecked: Option<String>,
    /// The observed tools, if the pin names none, so that a change of them would go untold.
    #[serde(skip)]
    pub missing_digest: Option<ToolsDigest>,
    #[serde(skip)]
    pub news: Vec<News>,
}

/// One thing to tell.
pub(crate) struct News {
    /// The same for as long as it is the same news about the same pin.
    pub identity: String,
    pub sentences: Vec<String>,
}

impl Outcome {
    pub(crate) async fn of(
        file: &PinsFile,
        source: &Source,
        fail_on: Risk,
    ) -> anyhow::Result<Self> {
        let installs = Vec::from_iter(file.pins.iter().filter_map(|pin| pin.install.clone().ok()));
        let reply = source.check(&installs).await?;
        let mut answers = reply.results.into_iter();
        let results = file.pins.iter().filter_map(|pin| {
            let result = match &pin.install {
                Ok(_) => answers.next()?,
                Err(why) => {
                    let refusal = Advice {
                        reason: Some(why.clone()),
                        ..Advice::bare(UpdateStatus::InvalidRequest)
                    };
                    UpdateResult::new((Install::default(), refusal))
                }
            };
            Some(Checked::new(pin, result, source, fail_on))
        });
        Ok(Self { as_of: reply.as_of, stale: reply.stale, results: results.collect() })
    }

    pub(crate) fn identities(&self) -> HashSet<String> {
        self.results
            .iter()
            .flat_map(|checked| &checked.news)
            .map(|news| news.identity.clone())
            .collect()
    }

    /// The results with news that is not among `told`.
    pub(crate) fn untold(&self, told: &HashSet<String>) -> Vec<&Checked> {
        let has_more =
            |checked: &&Checked| checked.news.iter().any(|news| !told.contains(&news.identity));
        self.results.iter().filter(has_more).collect()
    }

    /// The file with each pin brought up to date whose risk is below `fail_on`, if there is one. A
    /// pin with no tools digest gains the observed one.
    pub(crate) fn update(&mut self, file: &PinsFile, fail_on: Risk) -> Option<Vec<u8>> {
        let edits = self
            .results
            .iter_mut()
            .zip(&file.pins)
            .flat_map(|(checked, pin)| checked.update(pin, fail_on));
        let edits: Vec<_> = edits.collect();
        (!edits.is_empty()).then(|| file.edited(edits.into_iter()))
    }
}

impl Checked {
    fn new(pin: &PinLine, result: UpdateResult, source: &Source, fail_on: Risk) -> Self {
        let risk = result.update.as_ref().map(|update| update.risk).max(result.tools.risk);
        let fault = fault(&result);
        let mut changes = result.update.iter().flat_map(|update| &update.changes);
        let has_other_url =
            changes.any(|it| matches!(it.kind, ChangeKind::Origin | ChangeKind::Url));
        let tools_unchecked = match (source, result.tools.status) {
            (Source::Gateway(_), _) => {
                Some("only a marketplace observes them; pass --server".to_owned())
            }
            (_, ToolsStatus::Unknown) if has_other_url && result.endpoint.is_none() => {
                Some("the version on offer has another URL".to_owned())
            }
            (_, ToolsStatus::Unknown) => {
                result.tools.reason.clone().or(Some("none are observed at its URL".to_owned()))
            }
            _ => result.tools.reason.clone(),
        };
        Self {
            line: pin.number,
            fails: fault.is_some() || risk >= Some(fail_on),
            updated: false,
            tools_unchecked: tools_unchecked
                .filter(|_| pin.digest.is_some() && result.id.is_some()),
            missing_digest: result.tools.digest.filter(|_| pin.digest.is_none()),
            news: news(&result, fault),
            risk,
            result,
        }
    }

    fn update(&mut self, pin: &PinLine, fail_on: Risk) -> Vec<(Range<usize>, String)> {
        let UpdateResult { update, tools, .. } = &self.result;
        // A server's word goes into the file only if it is one well-formed pin.
        let url = update.as_ref().map(|update| update.install_url.clone());
        let url = url.filter(|url| {
            !url.contains(char::is_whitespace) && url.parse::<crate::seed::DocUrl>().is_ok()
        });
        if self.risk >= Some(fail_on) || (url.is_none() && (self.fails || update.is_some())) {
            return Vec::new();
        }
        let digest =
            tools.digest.filter(|_| tools.status == ToolsStatus::Changed).map(|it| it.to_string());
        let added =
            self.missing_digest.take().map(|it| (pin.url.end..pin.url.end, format!(" {it}")));
        let edits = [Some(pin.url.clone()).zip(url), pin.digest.clone().zip(digest), added];
        let edits = Vec::from_iter(edits.into_iter().flatten());
        (self.updated, self.fails) = (!edits.is_empty(), false);
        edits
    }

    /// What to call it: its name if that is known, and its address.
    pub(crate) fn title(&self) -> String {
        match (&self.result.name, &self.result.id) {
            (Some(name), Some(id)) => format!("{name} ({id})"),
            (_, id) => id.clone().unwrap_or_else(|| format!("Line {}", self.line)),
        }
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = &String> {
        self.news.iter().flat_map(|news| &news.sentences)
    }
}

/// Why the pin cannot stay, whatever the risk.
fn fault(result: &UpdateResult) -> Option<String> {
    let reason = result.reason.as_deref().unwrap_or_default();
    let broken = result.pin_errors.iter().flatten().join(", ");
    Some(match result.status {
        UpdateStatus::InvalidRequest => format!("This is no pin: {reason}."),
        UpdateStatus::UnknownTemplate => "No template is verified at this address.".to_owned(),
        UpdateStatus::UnknownVersion => "This version is not verified at this address.".to_owned(),
        UpdateStatus::Withdrawn => "It is withdrawn.".to_owned(),
        _ if result.status == UpdateStatus::Blocked || !reason.is_empty() => {
            format!("It is blocked: {reason}")
        }
        _ if let Some(why) = &result.yanked => format!("This version is yanked: {why}"),
        _ if !broken.is_empty() => format!("This version has errors: {broken}."),
        UpdateStatus::Invalid => "No version is on offer.".to_owned(),
        UpdateStatus::Moved if result.update.is_none() => {
            "Its new address has only an older version.".to_owned()
        }
        _ => return None,
    })
}

fn news(result: &UpdateResult, fault: Option<String>) -> Vec<News> {
    let UpdateResult { id, version, update, tools, .. } = result;
    let about = |what: String, sentences| News {
        identity: serde_json::json!([id, version, what]).to_string(),
        sentences,
    };
    let deprecated = result.deprecated.clone().flatten().filter(|_| update.is_none());
    let is_down = result.endpoint.is_some_and(|outcome| !outcome.is_alive());
    let plain = [
        fault,
        result.moved_to.as_ref().map(|target| format!("It has moved to {target}.")),
        result
            .replaced_by
            .as_ref()
            .map(|other| format!("Its publisher names a replacement, {other}.")),
        deprecated.map(|message| format!("It is deprecated: {message}")),
        result
            .unverified
            .as_ref()
            .map(|why| format!("A newer version could not be verified: {why}.")),
        is_down.then(|| match result.endpoint {
            Some(ProbeOutcome::NotMcp) => "Its URL no longer answers as an MCP server.".to_owned(),
            _ => "Its server is unreachable.".to_owned(),
        }),
    ];
    let mut news =
        Vec::from_iter(plain.into_iter().flatten().map(|it| about(it.clone(), vec![it])));
    if let Some(update) = update {
        let mut sentences = Vec::from_iter(update.changes.iter().map(ToString::to_string));
        sentences.extend(
            (update.credential == Credential::Drop)
                .then(|| "The credential is dropped.".to_owned()),
        );
        sentences
            .extend(update.notes.iter().map(|notes| format!("Its publisher's notes: {notes}")));
        news.push(about(update.install_url.clone(), sentences));
    }
    if let Some(digest) = tools.digest.filter(|_| tools.status == ToolsStatus::Changed) {
        let mut sentences = Vec::from_iter(tools.changes.iter().map(ToString::to_string));
        sentences.extend(
            sentences.is_empty().then(|| "Its tools are not the installed ones.".to_owned()),
        );
        news.push(about(digest.to_string(), sentences));
    }
    news
}

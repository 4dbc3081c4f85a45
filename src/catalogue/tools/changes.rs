//! The one function that says what a change of tools means for an installed space.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fmt,
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Tool, ToolList, ToolParam};
use crate::{
    catalogue::{Risk, references::add_references},
    template::one_line,
    text::hidden_runs,
};

const MAX_CHANGES: usize = 500;
const MAX_NAME_CHARS: usize = 128;
const MAX_DETAIL_CHARS: usize = 240;

/// What differs between two lists of tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub enum ToolChangeKind {
    /// It needs review if the tool writes.
    #[serde(rename = "tool-added")]
    #[strum(to_string = "tool-added")]
    Added,
    /// It is no longer read-only.
    #[serde(rename = "tool-writes")]
    #[strum(to_string = "tool-writes")]
    Writes,
    #[serde(rename = "tool-removed")]
    #[strum(to_string = "tool-removed")]
    Removed,
    /// It needs review if a param is removed, retyped or newly required.
    #[serde(rename = "tool-input")]
    #[strum(to_string = "tool-input")]
    Input,
    /// It needs review if the text gains an address, hidden text or a suspicious instruction.
    #[serde(rename = "tool-text")]
    #[strum(to_string = "tool-text")]
    Text,
}

/// It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ToolChange {
    pub kind: ToolChangeKind,
    pub risk: Risk,
    /// Null for the server's instructions.
    pub tool: Option<String>,
    /// The params concerned, or what the text gains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolDifference {
    /// The highest of its changes.
    pub risk: Risk,
    /// The riskiest first.
    pub changes: Vec<ToolChange>,
    /// Set if some changes are left out.
    pub abridged: bool,
}

impl ToolDifference {
    /// From a list that is not at hand, so that anything may have changed.
    pub const UNKNOWN: Self = Self { risk: Risk::Review, changes: Vec::new(), abridged: false };
}

/// Compares an installed list with a later one.
pub fn compare_tools(before: &ToolList, after: &ToolList) -> ToolDifference {
    let mut changes = Changes(Vec::new());
    for pair in ToolList::pairs(before, after) {
        match pair {
            (Some(old), Some(new)) => changes.compare(old, new),
            (Some(old), None) => {
                changes.add(ToolChangeKind::Removed, Risk::Review, Some(old), None)
            }
            (None, Some(new)) => {
                let risk = if new.read_only { Risk::Routine } else { Risk::Review };
                changes.add(ToolChangeKind::Added, risk, Some(new), None);
                if let Some(gained) = gains(&[], &texts(new)) {
                    changes.add(ToolChangeKind::Text, Risk::Review, Some(new), Some(gained));
                }
            }
            (None, None) => {}
        }
    }
    // Digests also differ if nothing changed but a secret in the instructions.
    if before.instructions != after.instructions
        || (changes.0.is_empty() && before.digest != after.digest)
    {
        let [old, new] = [before, after].map(|list| [list.instructions.clone()]);
        changes.add_text(None, gains(&old, &new));
    }
    let mut changes = changes.0;
    changes.sort_by_key(|change| (Reverse(change.risk), change.kind));
    let (risk, abridged) =
        (changes.first().map_or(Risk::Routine, |change| change.risk), changes.len() > MAX_CHANGES);
    changes.truncate(MAX_CHANGES);
    ToolDifference { risk, changes, abridged }
}

impl ToolList {
    /// Each tool that differs, as it was and as it is, by name.
    pub fn pairs<'a>(
        before: &'a Self,
        after: &'a Self,
    ) -> Vec<(Option<&'a Tool>, Option<&'a Tool>)> {
        let only_in = |own: &'a Self, other: &Self| {
            let shared: HashSet<_> = other.tools.iter().map(|tool| tool.digest).collect();
            own.tools.iter().filter(move |tool| !shared.contains(&tool.digest))
        };
        let pairs = only_in(before, after)
            .merge_join_by(only_in(after, before), |a, b| a.name.cmp(&b.name));
        pairs.map(|pair| pair.left_and_right()).collect()
    }
}

struct Changes(Vec<ToolChange>);

impl Changes {
    fn add(
        &mut self,
        kind: ToolChangeKind,
        risk: Risk,
        tool: Option<&Tool>,
        detail: Option<String>,
    ) {
        let tool = tool.map(|tool| one_line(&tool.name, MAX_NAME_CHARS));
        let detail = detail.map(|detail| one_line(&detail, MAX_DETAIL_CHARS));
        self.0.push(ToolChange { kind, risk, tool, detail });
    }

    fn add_text(&mut self, tool: Option<&Tool>, gained: Option<String>) {
        let risk = if gained.is_some() { Risk::Review } else { Risk::Routine };
        self.add(ToolChangeKind::Text, risk, tool, gained);
    }

    fn compare(&mut self, old: &Tool, new: &Tool) {
        let count = self.0.len();
        if old.read_only && !new.read_only {
            self.add(ToolChangeKind::Writes, Risk::Review, Some(new), None);
        }
        let [before, after] = [old, new].map(Tool::params);
        let (breaking, optional) = compare_params(&before, &after);
        for (risk, details) in [(Risk::Review, &breaking), (Risk::Routine, &optional)] {
            if !details.is_empty() {
                self.add(ToolChangeKind::Input, risk, Some(new), Some(details.join(", ")));
            }
        }
        let [old_shape, new_shape] = [old, new].map(|tool| without_wording(&tool.schemas()[0]));
        if breaking.is_empty() && optional.is_empty() && old_shape != new_shape {
            self.add(ToolChangeKind::Input, Risk::Routine, Some(new), None);
        }
        let wording: HashMap<_, _> = before.iter().map(|it| (&it.path, &it.description)).collect();
        let is_reworded = (&old.title, &old.description) != (&new.title, &new.description)
            || after
                .iter()
                .any(|it| wording.get(&it.path).is_some_and(|old| **old != it.description));
        let gained = gains(&texts(old), &texts(new));
        if gained.is_some() || is_reworded || self.0.len() == count {
            self.add_text(Some(new), gained);
        }
    }
}

/// What can break a call, and what cannot.
fn compare_params(before: &[ToolParam], after: &[ToolParam]) -> (Vec<String>, Vec<String>) {
    let [before, after] = [before, after]
        .map(|params| BTreeMap::from_iter(params.iter().map(|param| (&*param.path, param))));
    // What lies inside a param that came or went is no news of its own.
    let is_outermost = |param: &ToolParam, other: &BTreeMap<&str, &ToolParam>| {
        param.parent.is_empty() || other.contains_key(&*param.parent)
    };
    let (mut breaking, mut optional) = (Vec::new(), Vec::new());
    for (path, old) in &before {
        if !after.contains_key(path) && is_outermost(old, &after) {
            breaking.push(format!("{path} is removed"));
        }
    }
    for (path, new) in &after {
        match before.get(path) {
            None if !is_outermost(new, &before) => {}
            None if new.is_required => breaking.push(format!("{path} is new and required")),
            None => optional.push(format!("{path} is new")),
            Some(old) if old.types != new.types => {
                breaking.push(format!("{path} has another type"))
            }
            Some(old) if new.is_required && !old.is_required => {
                breaking.push(format!("{path} is now required"))
            }
            Some(old) if old.is_required != new.is_required => {
                optional.push(format!("{path} is now optional"))
            }
            Some(old) if old.choices != new.choices => {
                optional.push(format!("{path} has other choices"))
            }
            Some(_) => {}
        }
    }
    (breaking, optional)
}

fn without_wording(schema: &Value) -> Value {
    let is_wording =
        |key: &str, value: &Value| matches!(key, "description" | "title") && value.is_string();
    match schema {
        Value::Array(items) => items.iter().map(without_wording).collect(),
        Value::Object(map) => (map.iter().filter(|(key, value)| !is_wording(key, value)))
            .map(|(key, value)| (key.clone(), without_wording(value)))
            .collect(),
        other => other.clone(),
    }
}

/// All that an agent reads of a tool. A name such as `files.zip` is no address, so its dots are left out.
fn texts(tool: &Tool) -> Vec<String> {
    fn add(value: Value, texts: &mut Vec<String>) {
        match value {
            Value::String(text) => texts.push(text),
            Value::Array(items) => items.into_iter().for_each(|item| add(item, texts)),
            Value::Object(map) => map.into_iter().for_each(|(key, value)| {
                texts.push(key.replace(['.', '_'], " "));
                add(value, texts);
            }),
            _ => {}
        }
    }
    let mut texts = vec![tool.name.replace(['.', '_'], " "), tool.description.clone()];
    texts.extend(tool.title.clone());
    tool.schemas().into_iter().for_each(|schema| add(schema, &mut texts));
    texts
}

/// The addresses, hidden text and suspicious instructions that only `after` has.
fn gains(before: &[String], after: &[String]) -> Option<String> {
    let hidden = |texts: &[String]| {
        let runs = texts.iter().flat_map(|text| hidden_runs(text).map(|run| text[run].to_owned()));
        runs.counts()
    };
    let [old, new] = [before, after].map(|texts| {
        let mut found = BTreeSet::new();
        texts.iter().for_each(|text| add_references(text, &mut found));
        found
    });
    let was_hidden = hidden(before);
    let hides_more = hidden(after).iter().any(|(run, count)| was_hidden.get(run) < Some(count));
    let mut gained = hides_more
        .then_some("hidden text")
        .into_iter()
        .chain(new.difference(&old).map(String::as_str));
    Some(gained.join(", ")).filter(|gained| !gained.is_empty())
}

impl fmt::Display for ToolChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ToolChangeKind as Kind;
        let Some(tool) = &self.tool else {
            return match &self.detail {
                Some(gained) => write!(f, "The server's instructions gain {gained}."),
                None => f.write_str("The server's instructions change."),
            };
        };
        match (self.kind, self.risk, &self.detail) {
            (Kind::Added, Risk::Routine, _) => write!(f, "Adds {tool}, which only reads."),
            (Kind::Added, ..) => write!(f, "Adds {tool}, which can write."),
            (Kind::Writes, ..) => write!(f, "{tool} can now write."),
            (Kind::Removed, ..) => write!(f, "Removes {tool}."),
            (Kind::Input, _, Some(params)) => write!(f, "In {tool}, {params}."),
            (Kind::Input, _, None) => {
                write!(f, "The schema of {tool} changes, with the same params.")
            }
            (Kind::Text, _, Some(gained)) => write!(f, "The text of {tool} gains {gained}."),
            (Kind::Text, Risk::Routine, None) => {
                write!(f, "The wording or hints of {tool} change.")
            }
            (Kind::Text, _, None) => write!(f, "The text of {tool} gains something to look at."),
        }
    }
}

impl fmt::Display for ToolDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        f.write_str("Its tools changed.")?;
        self.changes.iter().take(SHOWN).try_for_each(|change| write!(f, " {change}"))?;
        match self.changes.len().saturating_sub(SHOWN) {
            _ if self.changes.is_empty() => {
                f.write_str(" The earlier list is not at hand, so look at them all.")
            }
            0 => Ok(()),
            more => write!(f, " And {more} more."),
        }
    }
}

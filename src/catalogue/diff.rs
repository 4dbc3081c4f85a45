//! Line diffs of two versions' keys, guide and code.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use similar::ChangeTag;

use crate::{
    seed::{Block, Document, markdown},
    template::{is_tool, tools},
};

const CONTEXT_LINES: usize = 3;
/// After this long a diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_millis(100);

/// A part with no hunks is unchanged. Secrets are masked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TextDiff {
    /// The front matter, as YAML.
    pub attributes: Vec<Hunk>,
    /// As Markdown, without a `code` template's tools.
    pub guide: Vec<Hunk>,
    pub code: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Hunk {
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct DiffLine {
    pub change: LineChange,
    /// Its number in the earlier version, from 1.
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub text: String,
}

/// What became of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum LineChange {
    Same,
    Removed,
    Added,
}

/// Takes the documents as they may be shown, since it quotes them.
pub fn diff(before: &Document, after: &Document) -> TextDiff {
    let (before, after) = (parts(before), parts(after));
    let [attributes, guide, code] = std::array::from_fn(|part| hunks(&before[part], &after[part]));
    TextDiff { attributes, guide, code }
}

fn parts(document: &Document) -> [String; 3] {
    fn drop_tools(keys: &Document, blocks: &mut Vec<Block>) {
        blocks.retain(|block| !is_tool(keys, block) || !block.children.is_empty());
        blocks.iter_mut().for_each(|block| drop_tools(keys, &mut block.children));
    }
    let mut document = document.clone();
    let code =
        tools(&document).map(|tool| format!("{}\n", tool.text)).collect::<Vec<_>>().join("\n");
    let mut guide = std::mem::take(&mut document.content);
    drop_tools(&document, &mut guide);
    [markdown::render_attributes(&document.metadata), markdown::render_blocks(&guide), code]
}

pub fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let diff = similar::TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    let line = |change: similar::Change<&str>| DiffLine {
        change: match change.tag() {
            ChangeTag::Equal => LineChange::Same,
            ChangeTag::Delete => LineChange::Removed,
            ChangeTag::Insert => LineChange::Added,
        },
        before: change.old_index().map(|index| index + 1),
        after: change.new_index().map(|index| index + 1),
        text: change.value().trim_end_matches(['\r', '\n']).to_owned(),
    };
    let groups = diff.grouped_ops(CONTEXT_LINES).into_iter();
    groups
        .map(|ops| Hunk {
            lines: ops.iter().flat_map(|op| diff.iter_changes(op)).map(line).collect(),
        })
        .collect()
}

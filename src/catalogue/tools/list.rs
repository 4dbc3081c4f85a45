//! A server's tools and instructions, in a form that notation and order do not affect.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};
use sha2::{Digest, Sha256};

use super::schema::{self, ToolParam};
use crate::{lint::mask_text, seed::text_form, text::hex};

const MAX_TOOL_BYTES: usize = 256 << 10;
const MAX_NESTING: usize = 32;

/// A SHA-256 hash that stands for a list of tools, or for one tool.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ToolsDigest([u8; 32]);

impl ToolsDigest {
    fn of(value: &impl Serialize) -> Self {
        Self(Sha256::digest(serde_json::to_vec(value).unwrap_or_default()).into())
    }

    /// Its first eight digits.
    pub fn short(&self) -> String {
        hex(&self.0[..4])
    }
}

impl fmt::Display for ToolsDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

impl FromStr for ToolsDigest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(pair[0])? * 16 + digit(*pair.get(1)?)?) as u8);
        let bytes: Option<Vec<u8>> = text.as_bytes().chunks(2).map(byte).collect();
        let bytes = bytes.and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or("a tools digest is 64 hexadecimal digits")
    }
}

text_form!(ToolsDigest, "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08");

/// Why a probe has no list of tools to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum ListingFault {
    #[error("it lists its tools only after sign-in")]
    NeedsSignIn,
    #[error("no MCP server answered")]
    NoServer,
    #[error("it did not answer a request for its tools")]
    NoAnswer,
    #[error("it speaks no version of the protocol in which Seedrack lists tools")]
    OtherProtocol,
    #[error("it sent a tool that is not well formed")]
    Malformed,
    #[error("it lists more than 1,000 tools")]
    TooManyTools,
    #[error("its list has more than 200 pages")]
    TooManyPages,
    #[error("its list is over 4 MiB, or one tool is over 256 KiB")]
    TooLarge,
    #[error("a tool is nested more than 32 deep")]
    TooDeep,
    #[error("its list took more than 30 seconds")]
    TooSlow,
}

/// Secrets are masked. Its hints are the server's own claims.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    /// False if the tool has no annotations.
    pub read_only: bool,
    /// Whether it may delete or overwrite.
    pub destructive: bool,
    /// Whether a repeat has no further effect.
    pub idempotent: bool,
    /// Whether it reaches outside its service.
    pub open_world: bool,
    #[cfg_attr(feature = "server", schema(value_type = Object))]
    pub input_schema: Box<RawValue>,
    #[cfg_attr(feature = "server", schema(value_type = Option<Object>))]
    pub output_schema: Option<Box<RawValue>>,
    /// Of the tool before it was masked.
    pub digest: ToolsDigest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolList {
    pub digest: ToolsDigest,
    /// What the server tells an agent about itself. Secrets are masked.
    pub instructions: String,
    /// By name.
    pub tools: Vec<Tool>,
}

impl ToolList {
    pub const MAX_TOOLS: usize = 1_000;
    /// Of all that a server sends for one listing.
    pub const MAX_BYTES: usize = 4 << 20;

    /// `tools` are the items of `tools/list`, from every page.
    pub fn new(instructions: &str, tools: &[Box<RawValue>]) -> Result<Self, ListingFault> {
        let mut tools = tools.iter().map(|json| Tool::read(json)).collect::<Result<Vec<_>, _>>()?;
        tools.sort_by(|a, b| (&a.name, a.digest).cmp(&(&b.name, b.digest)));
        tools.dedup_by_key(|tool| tool.digest);
        let digests: Vec<_> = tools.iter().map(|tool| tool.digest).collect();
        let digest = ToolsDigest::of(&(instructions, digests));
        Ok(Self { digest, instructions: mask_text(instructions), tools })
    }

    /// Roughly its size.
    pub fn bytes(&self) -> usize {
        let schemas = self
            .tools
            .iter()
            .flat_map(|tool| [Some(&tool.input_schema), tool.output_schema.as_ref()]);
        let descriptions = self.tools.iter().map(|tool| tool.description.len());
        schemas.flatten().map(|json| json.get().len()).chain(descriptions).sum::<usize>()
            + self.instructions.len()
    }
}

impl Tool {
    fn read(json: &RawValue) -> Result<Self, ListingFault> {
        if json.get().len() > MAX_TOOL_BYTES {
            return Err(ListingFault::TooLarge);
        }
        // It is known to be JSON, so only its depth can fail.
        let mut tool: Value = serde_json::from_str(json.get()).or(Err(ListingFault::TooDeep))?;
        if nesting(&tool) > MAX_NESTING {
            return Err(ListingFault::TooDeep);
        }
        for key in ["inputSchema", "outputSchema"] {
            tool.get_mut(key).map(schema::normalize);
        }
        tool.sort_all_objects();
        let digest = ToolsDigest::of(&Self::of(&tool, str::to_owned)?);
        Ok(Self { digest, ..Self::of(&tool, mask_text)? })
    }

    fn of(tool: &Value, shown: fn(&str) -> String) -> Result<Self, ListingFault> {
        let annotations = &tool["annotations"];
        let hint = |name: &str, default| annotations[name].as_bool().unwrap_or(default);
        let schema = |key: &str| {
            to_raw_value(&with_texts(tool.get(key)?.as_object().map(|_| &tool[key])?, shown)).ok()
        };
        let read_only = hint("readOnlyHint", false);
        let title = tool["title"].as_str().or(annotations["title"].as_str());
        Ok(Self {
            name: shown(tool["name"].as_str().ok_or(ListingFault::Malformed)?),
            title: title.filter(|title| !title.is_empty()).map(shown),
            description: shown(tool["description"].as_str().unwrap_or_default()),
            read_only,
            destructive: !read_only && hint("destructiveHint", true),
            idempotent: read_only || hint("idempotentHint", false),
            open_world: hint("openWorldHint", true),
            input_schema: (schema("inputSchema"))
                .or_else(|| to_raw_value(&serde_json::json!({ "type": "object" })).ok())
                .ok_or(ListingFault::Malformed)?,
            output_schema: schema("outputSchema"),
            digest: ToolsDigest::default(),
        })
    }

    /// What it takes, each param before those inside it.
    pub fn params(&self) -> Vec<ToolParam> {
        schema::params(&self.schemas()[0])
    }

    /// Of its input and its output.
    pub(super) fn schemas(&self) -> [Value; 2] {
        let read = |json: &RawValue| serde_json::from_str(json.get()).ok();
        [read(&self.input_schema), self.output_schema.as_deref().and_then(read)]
            .map(Option::unwrap_or_default)
    }

    /// All of it as lines, for a diff.
    pub fn text(&self) -> String {
        let Self { read_only, destructive, idempotent, open_world, description, .. } = self;
        let title = self.title.as_ref().map(|title| format!("title: {title}\n"));
        let mut text = format!(
            "{}{description}\nread only: {read_only}\ndestructive: {destructive}\n\
             idempotent: {idempotent}\nopen world: {open_world}\n",
            title.unwrap_or_default()
        );
        for (label, schema) in ["input", "output"].into_iter().zip(self.schemas()) {
            text.extend((!schema.is_null()).then(|| format!("{label}: {schema:#}\n")));
        }
        text
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

fn with_texts(value: &Value, shown: fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => shown(text).into(),
        Value::Array(items) => items.iter().map(|item| with_texts(item, shown)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, value)| (shown(key), with_texts(value, shown))).collect()
        }
        other => other.clone(),
    }
}

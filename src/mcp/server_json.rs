//! The MCP Registry's `server.json`. It is read leniently, and files from before September 2025
//! spell its keys in snake case.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};
use serde_json::Value;

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct ServerJson {
    #[serde(rename = "$schema", default, deserialize_with = "scalar")]
    pub schema: Option<String>,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub description: Option<String>,
    #[serde(default, deserialize_with = "scalar")]
    pub version: Option<String>,
    #[serde(rename = "websiteUrl", alias = "website_url")]
    pub website: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<Repository>,
    #[serde(default, deserialize_with = "or_default")]
    pub remotes: Vec<Remote>,
    #[serde(flatten, skip_serializing)]
    pub others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Repository {
    pub url: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Remote {
    #[serde(rename = "type", alias = "transport_type", default)]
    pub transport: String,
    pub url: String,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, Input>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Input>,
}

/// A variable, or a header if it has a `name`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Input {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub description: Option<String>,
    #[serde(alias = "is_required", deserialize_with = "or_default")]
    pub is_required: bool,
    #[serde(alias = "is_secret", deserialize_with = "or_default")]
    pub is_secret: bool,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    #[serde(deserialize_with = "scalars", skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, Input>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    source: D,
) -> Result<T, D::Error> {
    Option::deserialize(source).map(Option::unwrap_or_default)
}

/// The schema says text, and people write `443` and `false`.
fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn scalar<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Value::deserialize(source).map(as_text)
}

fn scalars<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    Ok(or_default::<_, Vec<Value>>(source)?.into_iter().filter_map(as_text).collect())
}

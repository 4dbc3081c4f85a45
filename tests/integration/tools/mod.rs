//! Observed tools: how a change is classified, and who is told of it.

mod classify;
mod observing;

use serde_json::{Value, json};

/// A read-only tool with one required param.
fn tool(name: &str) -> Value {
    json!({
        "name": name,
        "description": "Finds notes. See https://docs.example/find.",
        "annotations": { "readOnlyHint": true },
        "inputSchema": {
            "type": "object",
            "properties": {
                "query": { "type": "string", "description": "Words" },
                "filter": { "type": "object", "properties": { "state": { "enum": ["a", "b"] } } },
            },
            "required": ["query"],
        },
    })
}

/// `tool` with one value set, or removed if it is null.
fn with(mut tool: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let parent = tool.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Value::Null => parent.remove(key),
        value => parent.insert(key.to_owned(), value),
    };
    tool
}

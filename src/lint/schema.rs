//! A JSON Schema of the front matter, for editors. It accepts whatever the linter accepts.

use serde_json::{Value, json};
use strum::VariantNames;

use crate::{
    seed::BuiltIn,
    template::{Auth, Executor, Mode, RoleName},
};

pub fn json_schema() -> Value {
    let text =
        |description: &str| json!({"type": "string", "pattern": "\\S", "description": description});
    let optional =
        |description: &str| json!({"type": ["string", "null"], "description": description});
    let scalar = json!({"type": ["string", "integer", "boolean"]});
    // Seed exports a list as a map from "0", "1", ….
    let list = |item: &Value| {
        json!({"type": ["array", "object", "null"], "items": item,
               "propertyNames": {"pattern": "^[0-9]+$"}, "additionalProperties": item})
    };
    let when = |key: &str, words: &[&str], then: Value| json!({"if": {"required": [key], "properties": {key: {"enum": words}}}, "then": then});
    let param = json!({"anyOf": [text("What the installer should enter"), {
        "type": "object",
        "required": ["description"],
        "properties": {"description": text("What the installer should enter"), "default": scalar, "choices": list(&scalar)},
        "additionalProperties": false,
    }]});
    let role = json!({
        "type": ["string", "object", "null"],
        "properties": {
            "description": optional("Where the installer finds the credential"),
            "header": optional("The header that carries a token. The default is Authorization"),
            "prefix": optional("The word before a token. The default is Bearer, with Authorization only"),
        },
        "additionalProperties": false,
    });
    let yanked = list(&json!({
        "type": "object",
        "required": ["version", "reason"],
        "properties": {"version": text("What follows ?v= in its pinned URL"), "reason": text("What installers are told")},
        "additionalProperties": false,
    }));
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Connector template",
        "description": "The front matter of a Connector template. `seedrack lint` checks more than a schema can.",
        "type": "object",
        "required": ["name", "executor", "auth"],
        "properties": {
            "name": text("What people call the service"),
            "summary": optional("One sentence for listings. The default is the guide's first"),
            "executor": {"enum": Executor::VARIANTS, "description": "What runs the connector"},
            "service": {
                "type": ["object", "null"],
                "properties": {
                    "url": optional("Where the service is. May hold {param} placeholders"),
                    "headers": {"type": ["object", "null"], "additionalProperties": scalar, "description": "Headers that are no secret. May hold {param} placeholders"},
                },
                "additionalProperties": false,
            },
            "auth": {"enum": Auth::VARIANTS, "description": "How an installer signs in"},
            "params": {
                "type": ["object", "null"],
                "description": "What the installer fills in. Never a credential",
                "propertyNames": {"pattern": "^[A-Za-z0-9_-]+$"},
                "additionalProperties": param,
            },
            "mode": {"anyOf": [{"enum": Mode::VARIANTS}, {"type": "null"}], "default": "read", "description": "Whether the agent may write"},
            "secrets": {
                "description": "Details of the credential's role. Never a secret or a secret's name",
                "anyOf": [
                    list(&json!({"enum": RoleName::VARIANTS})),
                    {"type": "object", "propertyNames": {"enum": RoleName::VARIANTS}, "additionalProperties": role},
                ],
            },
            "category": optional("Where the template is listed"),
            "tags": {"anyOf": [{"type": "string"}, list(&scalar)], "description": "A list, or comma-separated text"},
            "homepage": {"type": ["string", "null"], "pattern": "^https://"},
            "deprecated": optional("What installers should use instead"),
            "replacedBy": {"type": ["string", "null"], "pattern": "^hm://", "description": "The template to use instead"},
            "yanked": yanked,
            "notes": optional("What this release changed"),
            "repository": {"type": ["string", "null"], "pattern": "^https://"},
            "license": {"type": ["string", "null"], "pattern": "^[A-Za-z0-9.+() -]+$", "description": "An SPDX id"},
            "mirroredFrom": optional("The registry entry that this was copied from"),
        },
        "additionalProperties": false,
        "allOf": [
            when("executor", &["mcp", "code"], json!({
                "required": ["service"],
                "properties": {"service": {"type": "object", "required": ["url"], "properties": {"url": {"type": "string"}}}},
            })),
            when("executor", &["sql"], json!({"properties": {"auth": {"const": "secret"}}})),
        ],
    });
    for key in BuiltIn::keys() {
        let mut property = match BuiltIn::at(&[key]) {
            _ if !schema["properties"][key].is_null() => continue,
            Some(BuiltIn::Boolean) => json!({"type": ["boolean", "null"]}),
            Some(BuiltIn::Map) => json!({"type": ["object", "array", "null"]}),
            Some(BuiltIn::OneOf(words)) => json!({"anyOf": [{"enum": words}, {"type": "null"}]}),
            _ => json!({"type": ["string", "null"]}),
        };
        property["description"] = "One of Seed's built-in attributes".into();
        schema["properties"][key] = property;
    }
    schema
}

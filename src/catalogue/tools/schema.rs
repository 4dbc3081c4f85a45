//! A tool's JSON Schema: one way to write it, and the params that it describes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

/// Keywords whose value maps names to schemas.
const MAPS: [&str; 4] = ["properties", "patternProperties", "$defs", "dependentSchemas"];
/// Keywords whose value is a list of schemas that all describe the same value.
const CHOICES: [&str; 3] = ["anyOf", "oneOf", "allOf"];
/// Keywords whose value is a schema, or a list of them, for the parts of a value.
const PARTS: [&str; 3] = ["items", "prefixItems", "additionalProperties"];
/// Beyond the schema's own size, since a few references can describe a vast number of params.
const MAX_REFERENCES_FOLLOWED: usize = 256;
const MAX_PATH_BYTES: usize = 512;

/// One value that a tool takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolParam {
    /// Such as `owner`, `filter.state` or `files[].path`.
    pub path: String,
    /// The path of the param that holds it, or `""`.
    pub parent: String,
    /// Empty if any value will do.
    pub types: BTreeSet<String>,
    pub is_required: bool,
    pub description: String,
    pub choices: Vec<String>,
}

/// Removes what is only notation. A param that is named like a keyword is left alone.
pub(super) fn normalize(schema: &mut Value) {
    if let Value::Number(number) = schema
        && let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e15)
    {
        *schema = json!(whole as i64);
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(definitions) = keywords.remove("definitions") {
        keywords.entry("$defs").or_insert(definitions);
    }
    keywords.retain(|keyword, value| {
        match (keyword.as_str(), &mut *value) {
            ("$schema" | "$id", _) => return false,
            ("$ref", Value::String(target)) => {
                *target = target.replace("#/definitions/", "#/$defs/")
            }
            ("required" | "enum" | "type", Value::Array(items)) => {
                items.iter_mut().filter(|item| item.is_number()).for_each(normalize);
                items.sort_by_cached_key(Value::to_string);
                items.dedup();
            }
            (keyword, Value::Object(map)) if MAPS.contains(&keyword) => {
                map.values_mut().for_each(normalize);
            }
            (keyword, Value::Array(items)) if CHOICES.contains(&keyword) => {
                items.iter_mut().for_each(normalize);
                items.iter_mut().for_each(Value::sort_all_objects);
                items.sort_by_cached_key(Value::to_string);
            }
            (keyword, Value::Array(items)) if PARTS.contains(&keyword) => {
                items.iter_mut().for_each(normalize);
            }
            (keyword, value) if PARTS.contains(&keyword) || value.is_number() => normalize(value),
            _ => {}
        }
        match (keyword.as_str(), &*value) {
            ("type", Value::Array(one)) if one.len() == 1 => *value = one[0].clone(),
            ("required", Value::Array(none)) if none.is_empty() => return false,
            ("$defs" | "additionalProperties", Value::Object(none)) if none.is_empty() => {
                return false;
            }
            ("additionalProperties", Value::Bool(true)) => return false,
            _ => {}
        }
        true
    });
}

pub(super) fn params(root: &Value) -> Vec<ToolParam> {
    let mut reader = Reader {
        root,
        open: Vec::new(),
        references: MAX_REFERENCES_FOLLOWED,
        params: BTreeMap::new(),
    };
    reader.read(root, "");
    reader.params.into_values().filter(|param| !param.path.is_empty()).collect()
}

struct Reader<'a> {
    root: &'a Value,
    /// The references being followed.
    open: Vec<&'a str>,
    /// How many more may be.
    references: usize,
    params: BTreeMap<String, ToolParam>,
}

impl<'a> Reader<'a> {
    const MAX_OPEN: usize = 8;
    const MAX_PARAMS: usize = 4_096;

    fn param(&mut self, path: &str) -> &mut ToolParam {
        let new = || ToolParam { path: path.to_owned(), ..ToolParam::default() };
        self.params.entry(path.to_owned()).or_insert_with(new)
    }

    fn read(&mut self, schema: &'a Value, path: &str) {
        let param = self.param(path);
        param
            .types
            .extend(one_or_many(&schema["type"]).filter_map(Value::as_str).map(str::to_owned));
        if param.description.is_empty() {
            schema["description"].as_str().unwrap_or_default().clone_into(&mut param.description);
        }
        if param.choices.is_empty() {
            let text =
                |choice: &Value| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned);
            param.choices = one_or_many(&schema["enum"]).map(text).collect();
        }
        if let Some(target) = schema["$ref"].as_str() {
            self.follow(target, path);
        }
        for choice in CHOICES.iter().flat_map(|keyword| one_or_many(&schema[keyword])) {
            self.read(choice, path);
        }
        let required: BTreeSet<_> =
            one_or_many(&schema["required"]).filter_map(Value::as_str).collect();
        for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
            let dot = if path.is_empty() { "" } else { "." };
            self.read_inner(inner, path, format!("{path}{dot}{name}"), required.contains(&**name));
        }
        for items in one_or_many(&schema["items"]).filter(|items| items.is_object()) {
            self.read_inner(items, path, format!("{path}[]"), false);
        }
    }

    fn read_inner(&mut self, schema: &'a Value, parent: &str, path: String, is_required: bool) {
        if path.len() <= MAX_PATH_BYTES && self.params.len() < Self::MAX_PARAMS {
            let param = self.param(&path);
            (param.parent, param.is_required) =
                (parent.to_owned(), param.is_required | is_required);
            self.read(schema, &path);
        }
    }

    /// A reference that cannot be followed stands as a type of its own.
    fn follow(&mut self, target: &'a str, path: &str) {
        let has_room = self.references > 0 && self.open.len() < Self::MAX_OPEN;
        let schema = target.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        match schema.filter(|_| has_room && !self.open.contains(&target)) {
            Some(schema) => {
                self.references -= 1;
                self.open.push(target);
                self.read(schema, path);
                self.open.pop();
            }
            None => drop(self.param(path).types.insert(target.to_owned())),
        }
    }
}

fn one_or_many(value: &Value) -> impl Iterator<Item = &Value> {
    match value {
        Value::Null => [].iter(),
        Value::Array(items) => items.iter(),
        one => std::slice::from_ref(one).iter(),
    }
}

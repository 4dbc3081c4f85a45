//! Reads YAML into attributes from the parser's events, which alone carry every span.

use std::{collections::HashMap, ops::Range};

use serde_saphyr::granit_parser::{Event, Parser, Span, StrInput};

use super::{
    Edit, Misread, MisreadCause, SourceMap, SyntaxError, source_map::EntrySource, yaml_error,
};
use crate::seed::{Attributes, Value};

const MAX_BYTES: usize = 256 * 1024;
const MAX_DEPTH: usize = 16;
const MAX_KEY_BYTES: usize = 256;
/// What a value costs beyond its text. With aliases expanded, all may cost twice [`MAX_BYTES`].
const VALUE_COST: usize = 32;

type Next<'a> = (Event<'a>, Range<usize>);

pub(super) fn read(
    text: &str,
    range: Range<usize>,
    map: &mut SourceMap,
) -> Result<Attributes, SyntaxError> {
    if range.len() > MAX_BYTES {
        let message = "the front matter is larger than 256 KiB";
        return Err(SyntaxError::new(
            range.start..range.start,
            message,
            "move long text to the guide",
        ));
    }
    let mut reader = Reader {
        events: Parser::new_from_str(&text[range.clone()]),
        text,
        range,
        map,
        path: Vec::new(),
        anchors: HashMap::new(),
        cost: 0,
    };
    let Some(first) = reader.next()? else { return Ok(Attributes::new()) };
    let is_map = matches!(first.0, Event::MappingStart { .. });
    let (value, range) = reader.value(first)?;
    while let Some((event, range)) = reader.next()? {
        if !matches!(event, Event::Scalar { value, .. } if value.is_empty() || value == "~") {
            let help = "keep one template in a file; a template with a guide is named `.md`";
            return Err(SyntaxError::new(range, "the file holds a second YAML document", help));
        }
    }
    match value {
        Value::Map(attributes) if is_map => Ok(attributes),
        Value::Null => Ok(Attributes::new()),
        _ => Err(SyntaxError::new(
            range,
            "the front matter is not a map of keys",
            "write one `key: value` a line, with a space after the colon",
        )),
    }
}

struct Anchored {
    value: Value,
    cost: usize,
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    text: &'a str,
    range: Range<usize>,
    map: &'a mut SourceMap,
    path: Vec<String>,
    anchors: HashMap<usize, Anchored>,
    cost: usize,
}

impl<'a> Reader<'a> {
    /// The next event that starts or ends a value.
    fn next(&mut self) -> Result<Option<Next<'a>>, SyntaxError> {
        while let Some(next) = self.events.next() {
            let (event, span) =
                next.map_err(|error| yaml_error::explain(self.text, self.range.clone(), &error))?;
            if let Event::Scalar { .. }
            | Event::Alias { .. }
            | Event::SequenceStart { .. }
            | Event::SequenceEnd { .. }
            | Event::MappingStart { .. }
            | Event::MappingEnd { .. } = event
            {
                return Ok(Some((event, self.bytes(span))));
            }
        }
        Ok(None)
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        let [start, end] = [span.start, span.end].map(|marker| {
            self.text.floor_char_boundary(self.range.start + marker.byte_offset().unwrap_or(0))
        });
        start..start + self.text[start..end.max(start)].trim_end().len()
    }

    fn spend(&mut self, cost: usize, range: &Range<usize>) -> Result<(), SyntaxError> {
        self.cost += cost;
        if self.cost > 2 * MAX_BYTES {
            let message = "the front matter holds too many values once its aliases are expanded";
            return Err(SyntaxError::new(
                range.clone(),
                message,
                "keep it under 10,000 values and 256 KiB",
            ));
        }
        Ok(())
    }

    fn check_depth(&self, below: usize, range: &Range<usize>) -> Result<(), SyntaxError> {
        if self.path.len() + below > MAX_DEPTH {
            return Err(yaml_error::too_deep(range.clone()));
        }
        Ok(())
    }

    fn value(
        &mut self,
        (event, mut range): Next<'a>,
    ) -> Result<(Value, Range<usize>), SyntaxError> {
        let cost_before = self.cost;
        self.check_depth(0, &range)?;
        self.spend(VALUE_COST, &range)?;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.spend(value.len(), &range)?;
                let is_text = match tag {
                    None => !style.is_plain(),
                    Some(tag) if tag.core_suffix().is_some() => tag.core_suffix() == Some("str"),
                    Some(_) => return Err(yaml_error::tagged(range)),
                };
                if style.is_omitted() {
                    range.end = range.start;
                }
                (if is_text { Value::Text(value.into_owned()) } else { plain(&value) }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                (self.collection(false, &mut range)?, anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                (self.collection(true, &mut range)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(Anchored { value, cost }) = self.anchors.get(&anchor_id) else {
                    return Err(SyntaxError::new(
                        range,
                        "this alias refers to itself",
                        "write the value out",
                    ));
                };
                let (value, cost) = (value.clone(), *cost);
                self.spend(cost, &range)?;
                self.check_depth(depth(&value), &range)?;
                (value, 0)
            }
            _ => (Value::Null, 0),
        };
        if anchor != 0 {
            self.anchors
                .insert(anchor, Anchored { value: value.clone(), cost: self.cost - cost_before });
        }
        Ok((value, range))
    }

    fn note_misreading(&mut self, value: &Value, key: &Range<usize>, range: &Range<usize>) {
        /// Seed's clients hold numbers as JavaScript does.
        const MAX_EXACT: u64 = 1 << 53;
        let typed = &self.text[range.clone()];
        // An empty value's place may be before its comment or after it.
        let comment = || {
            let from = self.text.floor_char_boundary(key.end.saturating_sub(MAX_KEY_BYTES));
            let before = self.text[from..key.end].rfind('\n').map_or(from, |at| from + at + 1);
            let near = &self.text[before..self.text.floor_char_boundary(key.end + MAX_KEY_BYTES)];
            Some(before + near.lines().next()?.find(" #")?)
        };
        let after = if typed.is_empty() { comment().unwrap_or(key.end) } else { range.end };
        let rest = &self.text[after..self.range.end.max(after)];
        let words = rest.trim_start_matches([' ', '\t']);
        let lost = match words.starts_with('#') {
            true => yaml_error::without_remark(words.lines().next().unwrap_or_default()),
            false => "",
        };
        let is_respelled = match value {
            Value::Integer(number) => {
                number.to_string() != typed || number.unsigned_abs() > MAX_EXACT
            }
            Value::Float(number) => number.to_string() != typed,
            Value::Bool(flag) => flag.to_string() != typed,
            _ => false,
        };
        let (cause, range) = match self.range.end.saturating_sub(words.len()) {
            at if !lost.is_empty() && typed.is_empty() => {
                (MisreadCause::Comment, at..at + lost.len())
            }
            at if !lost.is_empty() => (MisreadCause::Comment, range.start..at + lost.len()),
            _ if is_respelled => (MisreadCause::Spelling, range.clone()),
            _ => return,
        };
        let typed = &self.text[range.clone()];
        let fix = (!typed.contains('\n')).then(|| Edit::quoting(range, typed));
        self.map.misread.push(Misread { path: self.path.clone(), cause, fix });
    }

    /// Seed has no lists, so a sequence becomes a map from `"0"`, `"1"`, ….
    fn collection(&mut self, keyed: bool, range: &mut Range<usize>) -> Result<Value, SyntaxError> {
        let mut attributes = Attributes::new();
        while let Some((event, at)) = self.next()? {
            let (key, key_range, first) = match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    if let Some(bracket) =
                        self.text[at.clone()].starts_with([']', '}']).then_some(at.start)
                    {
                        range.end = bracket + 1;
                    }
                    break;
                }
                event if !keyed => (attributes.len().to_string(), at.clone(), Some((event, at))),
                Event::Scalar { value, .. }
                    if value.len() <= MAX_KEY_BYTES && !value.starts_with(char::is_whitespace) =>
                {
                    (value.into_owned(), at, self.next()?)
                }
                _ => return Err(yaml_error::odd_key(self.text, at)),
            };
            if attributes.contains_key(&key) {
                let help = "remove one of the two";
                return Err(SyntaxError::new(key_range, "this key is already set above", help));
            }
            let Some(first) = first else { break };
            self.spend(key.len(), &key_range)?;
            self.path.push(key.clone());
            let is_plain = matches!(&first.0, Event::Scalar { style, tag: None, .. } if style.is_plain() || style.is_omitted());
            let (value, value_range) = self.value(first)?;
            if is_plain {
                self.note_misreading(&value, &key_range, &value_range);
            }
            range.end = if value_range.is_empty() { key_range.end } else { value_range.end };
            self.map
                .entries
                .insert(self.path.clone(), EntrySource { key: key_range, value: value_range });
            self.path.pop();
            attributes.insert(key, value);
        }
        Ok(Value::Map(attributes))
    }
}

fn depth(value: &Value) -> usize {
    let below = value.as_map().and_then(|map| map.values().map(depth).max());
    below.map_or(0, |depth| depth + 1)
}

/// YAML 1.2's core schema, which seed-cli uses: `No` and `2024-01-01` are text.
fn plain(text: &str) -> Value {
    let integer = match text.split_at_checked(2) {
        Some(("0x", digits)) => i64::from_str_radix(digits, 16),
        Some(("0o", digits)) => i64::from_str_radix(digits, 8),
        _ => text.parse(),
    };
    match (text, integer, text.parse::<f64>()) {
        ("" | "~" | "null" | "Null" | "NULL", ..) => Value::Null,
        ("true" | "True" | "TRUE", ..) => Value::Bool(true),
        ("false" | "False" | "FALSE", ..) => Value::Bool(false),
        (_, Ok(integer), _) => Value::Integer(integer),
        (_, _, Ok(float)) if float.is_finite() => Value::Float(float),
        _ => text.into(),
    }
}

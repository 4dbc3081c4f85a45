//! Parses a `code` template's tools, and notes what the rules ask about.

mod nesting;
mod reader;

use std::{collections::HashSet, ops::Range, thread};

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_parser::Parser;
use oxc_span::{SourceType, Span};

use super::wording::printable;
use crate::{seed::Document, template::tools};

const MAX_TOOL_BYTES: usize = 256 << 10;
/// The parser recurses, and any token can open a level. This is by [`weight`].
const MAX_WEIGHT: usize = 128 << 10;
/// Unoptimised frames are several times larger.
const STACK_PER_WEIGHT: usize = if cfg!(debug_assertions) { 4 << 10 } else { 1 << 10 };
const MIN_STACK: usize = 1 << 20;
pub(super) const RESULT_MARKER: &str = "__SEED_TOOL_RESULT__";

/// Ranges are bytes of the block's text.
#[derive(Default)]
pub(super) struct Tool<'a> {
    pub block: &'a str,
    pub code: &'a str,
    pub fault: Option<Fault>,
    pub accesses: Vec<(Range<usize>, Access)>,
    /// Each string that holds `://`, with `{x}` for what is interpolated.
    pub urls: Vec<(Range<usize>, String)>,
    /// Each request that changes something, with its method or `mutation`.
    pub writes: Vec<(Range<usize>, &'static str)>,
}

pub(super) enum Fault {
    TooLarge,
    TooDense,
    TooDeep(usize),
    Syntax(Range<usize>, String),
    NoDefaultFunction,
}

#[derive(Clone, Copy)]
pub(super) enum Access {
    Environment,
    Authorization,
    ResultMarker,
}

/// # Panics
/// If the system cannot start a thread. Like a lack of memory, that is no verdict on the code.
pub(super) fn read_tools(document: &Document) -> Vec<Tool<'_>> {
    let Some(heaviest) = tools(document).map(|block| weight(&block.text).unwrap_or(0)).max() else {
        return Vec::new();
    };
    let read_all = || {
        tools(document)
            .map(|block| Tool { block: &block.id, code: &block.text, ..read(&block.text) })
            .collect()
    };
    let parsed = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(MIN_STACK + heaviest * STACK_PER_WEIGHT);
        builder.spawn_scoped(scope, read_all).expect("the system starts a thread").join()
    });
    parsed.unwrap_or_else(|_| {
        let fault = || Some(Fault::Syntax(0..0, "the parser gave up".to_owned()));
        tools(document)
            .map(|block| Tool { block: &block.id, fault: fault(), ..Tool::default() })
            .collect()
    })
}

/// Bounds how deep the parser can go. Strings and comments count too, since only a parser can
/// surely tell them from code.
fn weight(code: &str) -> Result<usize, Fault> {
    let weights =
        code.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
    let weights = weights.map(|token| match token[0] {
        b'(' | b'[' | b'{' | b'<' => 4,
        b')' | b']' | b'}' | b',' | b';' | b'"' | b'\'' | b'_' | b'0'..=b'9' => 0,
        first => usize::from(first.is_ascii_graphic()),
    });
    match weights.sum() {
        _ if code.len() > MAX_TOOL_BYTES => Err(Fault::TooLarge),
        weight @ ..=MAX_WEIGHT => Ok(weight),
        _ => Err(Fault::TooDense),
    }
}

fn read(code: &str) -> Tool<'static> {
    let faulty = |fault| Tool { fault: Some(fault), ..Tool::default() };
    if let Err(fault) = weight(code) {
        return faulty(fault);
    }
    if let Some(at) = nesting::too_deep(code) {
        return faulty(Fault::TooDeep(at));
    }
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, code, SourceType::ts().with_module(true)).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let span = error.labels.first().map(|label| range(label.span())).unwrap_or_default();
        return faulty(Fault::Syntax(span, printable(&error.message, 120)));
    }
    Tool {
        fault: (!exports_function(&parsed.program)).then_some(Fault::NoDefaultFunction),
        ..reader::read(&parsed.program)
    }
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

fn exports_function(program: &Program) -> bool {
    // A call may be a wrapper that gives a function.
    let may_be_function = |value: &Expression| {
        let value = value.get_inner_expression();
        value.is_function() || matches!(value, Expression::CallExpression(_))
    };
    let mut functions = HashSet::new();
    let mut exported = None;
    for statement in &program.body {
        let declaration = match statement {
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            Statement::ExportDefaultDeclaration(export) => {
                let value =
                    export.declaration.as_expression().map(Expression::get_inner_expression);
                if matches!(
                    export.declaration,
                    ExportDefaultDeclarationKind::FunctionDeclaration(_)
                ) || value.is_some_and(may_be_function)
                {
                    return true;
                }
                exported =
                    value.and_then(Expression::get_identifier_reference).map(|id| id.name.as_str());
                None
            }
            Statement::ExportNamedDeclaration(export) => {
                let default =
                    export.specifiers.iter().find(|item| item.exported.name() == "default");
                exported = default.map(|item| item.local.name().as_str()).or(exported);
                None
            }
            other => other.as_declaration(),
        };
        match declaration {
            Some(Declaration::FunctionDeclaration(function)) => {
                functions.extend(function.name().map(|name| name.as_str()))
            }
            Some(Declaration::VariableDeclaration(variables)) => {
                let bound = variables
                    .declarations
                    .iter()
                    .filter(|variable| variable.init.as_ref().is_some_and(may_be_function));
                functions.extend(
                    bound.filter_map(|variable| Some(variable.id.get_identifier_name()?.as_str())),
                );
            }
            _ => {}
        }
    }
    exported.is_some_and(|name| functions.contains(name))
}

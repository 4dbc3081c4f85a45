//! Walks a tool's syntax tree for what it reaches for, and the URLs that it names.

use std::collections::HashSet;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::{Access, RESULT_MARKER, Tool, range};
use crate::lint::names::among;

pub(super) fn read(program: &Program) -> Tool<'static> {
    let runtimes = HashSet::from(["process", "Bun", "Deno"]);
    let mut reader = Reader { runtimes, in_headers: false, tool: Tool::default() };
    reader.visit_program(program);
    reader.tool
}

struct Reader<'a> {
    /// The names that stand for an object with an `env`.
    runtimes: HashSet<&'a str>,
    /// Whether the expression being read is, by its name, a set of headers.
    in_headers: bool,
    tool: Tool<'static>,
}

fn is_process_module(name: &str) -> bool {
    among(name, "process node:process bun")
}

fn literal<'a>(value: &Expression<'a>) -> Option<&'a str> {
    match value.get_inner_expression() {
        Expression::StringLiteral(text) => text.value.as_str(),
        Expression::TemplateLiteral(text) => text.single_quasi()?.as_str(),
        _ => None,
    }
}

fn property_name<'a>(member: &MemberExpression<'a>) -> Option<&'a str> {
    member.static_property_name()?.as_str()
}

fn names_headers(value: &Expression) -> bool {
    let value = value.get_inner_expression();
    let name = value.get_identifier_reference().map(|id| id.name.as_str());
    name.or_else(|| property_name(value.get_member_expr()?)).is_some_and(is_headers)
}

fn is_headers(name: &str) -> bool {
    name.to_ascii_lowercase().contains("header")
}

/// The fixed text that a string starts with.
fn leading_text<'a>(value: &Expression<'a>) -> Option<&'a str> {
    match value.get_inner_expression() {
        Expression::TemplateLiteral(text) => {
            text.quasis.first().map(|first| first.value.raw.as_str())
        }
        Expression::BinaryExpression(sum) => literal(&sum.left),
        other => literal(other),
    }
}

/// Whether a value starts like `Bearer …`.
fn has_scheme(value: &Expression) -> bool {
    leading_text(value).is_some_and(|text| {
        ["Bearer ", "Basic ", "Token "].iter().any(|scheme| text.starts_with(scheme))
    })
}

impl<'a> Reader<'a> {
    fn note(&mut self, span: Span, access: Access) {
        self.tool.accesses.push((range(span), access));
    }

    fn is_runtime(&self, value: &Expression<'a>) -> bool {
        match value.get_inner_expression() {
            Expression::Identifier(id) => self.runtimes.contains(id.name.as_str()),
            Expression::ImportMeta(_) => true,
            Expression::AwaitExpression(awaited) => self.is_runtime(&awaited.argument),
            Expression::ImportExpression(import) => {
                literal(&import.source).is_some_and(is_process_module)
            }
            Expression::CallExpression(call) => {
                let module =
                    call.arguments.first().and_then(|first| literal(first.as_expression()?));
                call.callee.is_specific_id("require") && module.is_some_and(is_process_module)
            }
            other => other.get_member_expr().is_some_and(|member| {
                property_name(member).is_some_and(|name| among(name, "process Bun Deno"))
                    && ["globalThis", "global", "self", "window"]
                        .into_iter()
                        .any(|global| member.object().is_specific_id(global))
            }),
        }
    }

    /// Payment APIs have fields named `authorization`, so that spelling needs another sign.
    fn note_header(
        &mut self,
        name: &str,
        span: Span,
        in_headers: bool,
        value: Option<&Expression>,
    ) {
        if name.eq_ignore_ascii_case("authorization")
            && (in_headers || name != "authorization" || value.is_some_and(has_scheme))
        {
            self.note(span, Access::Authorization);
        }
    }

    /// POST is left out, since searches and GraphQL queries use it too.
    fn note_method(&mut self, name: &str, span: Span) {
        let method =
            ["DELETE", "PUT", "PATCH"].into_iter().find(|method| method.eq_ignore_ascii_case(name));
        self.tool.writes.extend(method.map(|method| (range(span), method)));
    }

    /// Reads a value that is, by the name that it is given, a request's method.
    fn note_methods(&mut self, name: &str, value: &Expression) {
        match value.get_inner_expression() {
            _ if !name.to_ascii_lowercase().ends_with("method") => {}
            Expression::ConditionalExpression(choice) => {
                self.note_methods(name, &choice.consequent);
                self.note_methods(name, &choice.alternate);
            }
            Expression::LogicalExpression(choice) => self.note_methods(name, &choice.right),
            other => self.note_method(literal(other).unwrap_or_default(), other.span()),
        }
    }

    fn note_text(&mut self, text: &str, span: Span) {
        if let Some(rest) = text.trim_start().strip_prefix("mutation")
            && rest.starts_with([' ', '{', '('])
            && rest.contains('{')
        {
            self.tool.writes.push((range(span), "mutation"));
        }
        if text.contains(RESULT_MARKER) {
            self.note(span, Access::ResultMarker);
        }
        if text.contains("://") {
            self.tool.urls.push((range(span), text.to_owned()));
        }
    }

    fn within(&mut self, in_headers: bool, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_headers, in_headers);
        read(self);
        self.in_headers = outer;
    }
}

impl<'a> Visit<'a> for Reader<'a> {
    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        if property_name(member) == Some("env") && self.is_runtime(member.object()) {
            self.note(member.span(), Access::Environment);
        }
        walk::walk_member_expression(self, member);
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        for specifier in import
            .specifiers
            .iter()
            .flatten()
            .filter(|_| import.source.value.as_str().is_some_and(is_process_module))
        {
            match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named)
                    if named.imported.name() == "env" =>
                {
                    self.note(named.span, Access::Environment)
                }
                ImportDeclarationSpecifier::ImportSpecifier(_) => {}
                whole => drop(self.runtimes.insert(whole.local().name.as_str())),
            }
        }
        walk::walk_import_declaration(self, import);
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let name = variable.id.get_identifier_name().map(|name| name.as_str());
        if variable.init.as_ref().is_some_and(|value| self.is_runtime(value)) {
            self.runtimes.extend(name);
            if let BindingPattern::ObjectPattern(pattern) = &variable.id
                && pattern
                    .properties
                    .iter()
                    .any(|property| property.key.is_specific_static_name("env"))
            {
                self.note(variable.span, Access::Environment);
            }
        }
        if let Some((name, value)) = name.zip(variable.init.as_ref()) {
            self.note_methods(name, value);
        }
        // A header's name kept in a constant.
        if let Some(value) = &variable.init
            && literal(value) == Some("Authorization")
        {
            self.note(value.span(), Access::Authorization);
        }
        let holds_data = variable.init.as_ref().is_some_and(|value| !value.is_function());
        self.within(holds_data && name.is_some_and(is_headers), |reader| {
            walk::walk_variable_declarator(reader, variable)
        });
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let name = property.key.static_name();
        let name = name.as_ref().and_then(|name| name.as_str()).unwrap_or_default();
        self.note_header(name, property.key.span(), self.in_headers, Some(&property.value));
        self.note_methods(name, &property.value);
        self.within(is_headers(name), |reader| walk::walk_object_property(reader, property));
    }

    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        self.within(names_headers(&new.callee), |reader| walk::walk_new_expression(reader, new));
    }

    fn visit_array_expression(&mut self, array: &ArrayExpression<'a>) {
        if let [name, value] = &array.elements[..]
            && let Some(text) = name.as_expression().and_then(literal)
            && (self.in_headers || value.as_expression().is_some_and(has_scheme))
        {
            self.note_header(text, name.span(), true, None);
        }
        walk::walk_array_expression(self, array);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let [name, value] = &call.arguments[..]
            && let Some(text) = name.as_expression().and_then(literal)
            && let Some(method) = call.callee.get_member_expr()
            && let Some(verb) = property_name(method)
            && among(verb, "set append header setHeader setRequestHeader")
        {
            self.note_header(
                text,
                name.span(),
                is_headers(verb) || names_headers(method.object()),
                value.as_expression(),
            );
        }
        // `request("DELETE", path)` and `client.delete("/orders")`, but not `map.delete(key)`.
        let mut arguments = call.arguments.iter().filter_map(Argument::as_expression);
        if let Some(first) = arguments.next() {
            let start = leading_text(first).unwrap_or_default();
            let member =
                call.callee.get_member_expr().and_then(|member| member.static_property_info());
            match member {
                Some((span, name)) if start.starts_with('/') || start.contains("://") => {
                    self.note_method(name.as_str().unwrap_or_default(), span)
                }
                _ if arguments.next().is_some() && !start.contains(char::is_lowercase) => {
                    self.note_method(start, first.span())
                }
                _ => {}
            }
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if let Some(target) = assignment.left.as_member_expression()
            && let Some((span, name)) = target.static_property_info()
            && let Some(name) = name.as_str()
        {
            self.note_header(name, span, names_headers(target.object()), Some(&assignment.right));
            self.note_methods(name, &assignment.right);
        }
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_string_literal(&mut self, text: &StringLiteral<'a>) {
        self.note_text(&text.value.display().to_string(), text.span);
    }

    fn visit_template_literal(&mut self, text: &TemplateLiteral<'a>) {
        let pieces = text.quasis.iter().map(|piece| {
            piece.value.cooked.unwrap_or(piece.value.raw.into()).display().to_string()
        });
        self.note_text(&pieces.collect::<Vec<_>>().join("{x}"), text.span);
        walk::walk_template_literal(self, text);
    }

    fn visit_identifier_name(&mut self, id: &IdentifierName<'a>) {
        self.note_text(&id.name, id.span);
    }

    fn visit_identifier_reference(&mut self, id: &IdentifierReference<'a>) {
        self.note_text(&id.name, id.span);
    }

    fn visit_binding_identifier(&mut self, id: &BindingIdentifier<'a>) {
        self.note_text(&id.name, id.span);
    }
}

//! What rules read.

use std::cell::OnceCell;

use super::{
    place::{Attribute, attributes, lookup},
    secrets::Secrets,
    typescript::{self, Tool},
};
use crate::{
    seed::{
        Attributes, Document, Value,
        markdown::{Form, Misread},
    },
    template::{Template, UrlPattern, service_url},
};

/// What a file shows and its signed document does not.
pub(super) struct Written<'a> {
    pub attributes: &'a Attributes,
    pub misread: &'a [Misread],
    pub form: Form,
}

pub(super) struct LintContext<'a> {
    /// Masked.
    pub document: &'a Document,
    pub template: &'a Template,
    pub attributes: Vec<Attribute<'a>>,
    pub url: Option<UrlPattern<'a>>,
    pub secrets: &'a Secrets<'a>,
    pub written: Written<'a>,
    tools: OnceCell<Vec<Tool<'a>>>,
}

impl<'a> LintContext<'a> {
    pub(super) fn new(
        document: &'a Document,
        written: Written<'a>,
        template: &'a Template,
        secrets: &'a Secrets<'a>,
    ) -> Self {
        let attributes = attributes(&document.metadata);
        let url = service_url(document).map(UrlPattern::new);
        Self { document, template, attributes, url, secrets, written, tools: OnceCell::new() }
    }

    /// A `code` template's tools, each parsed once.
    pub(super) fn tools(&self) -> &[Tool<'a>] {
        self.tools.get_or_init(|| typescript::read_tools(self.document))
    }

    pub(super) fn get(&self, path: &[&str]) -> Option<&'a Value> {
        lookup(&self.document.metadata, path)
    }

    /// As a file has it: unmasked, and with the empty values that publishing drops.
    pub(super) fn written(&self, path: &[&str]) -> Option<&'a Value> {
        lookup(self.written.attributes, path)
    }

    /// The keys and values of the map at `path`, if there is one.
    pub(super) fn entries(
        &self,
        path: &[&str],
    ) -> impl Iterator<Item = (&'a str, &'a Value)> + Clone + use<'a> {
        let map = match path {
            [] => Some(&self.document.metadata),
            _ => self.get(path).and_then(Value::as_map),
        };
        map.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }
}

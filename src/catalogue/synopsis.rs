//! The part of a template that stays in memory.

use std::sync::Arc;

use crate::template::{Auth, Executor, Mode, Template};

/// What lists, feeds and probes read of a [`Template`]. The store has the whole.
#[derive(Debug)]
pub struct Synopsis {
    pub name: Arc<str>,
    pub summary: Box<str>,
    pub executor: Option<Executor>,
    pub auth: Option<Auth>,
    pub mode: Mode,
    pub service: Option<Endpoint>,
    pub category: Option<Arc<str>>,
    pub tags: Box<[String]>,
    pub deprecated: Option<Box<str>>,
    pub is_mirror: bool,
}

/// Of a [`crate::template::Service`].
#[derive(Debug)]
pub struct Endpoint {
    pub url: String,
    pub host: Box<str>,
    pub installer_chooses_host: bool,
}

impl Synopsis {
    pub fn of(template: &Template) -> Self {
        Self {
            name: template.name.as_str().into(),
            summary: template.summary.as_str().into(),
            executor: template.executor,
            auth: template.auth,
            mode: template.mode,
            service: template.service.as_ref().map(|service| Endpoint {
                url: service.url.clone(),
                host: service.host.as_str().into(),
                installer_chooses_host: service.installer_chooses_host,
            }),
            category: template.category.as_deref().map(Arc::from),
            tags: template.tags.as_slice().into(),
            deprecated: template.deprecated.as_deref().map(Box::from),
            is_mirror: template.mirrored_from.is_some(),
        }
    }

    /// The service's host, for display.
    pub fn host(&self) -> Option<&str> {
        self.service.as_ref().map(|service| &*service.host)
    }
}

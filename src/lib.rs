//! Verifies, lints and compares Connector templates from the Seed Hypermedia network.
//!
#![cfg_attr(doc, doc = include_str!("../docs/library.md"))]
#![deny(missing_docs)]
// The full build finds what nothing uses.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

// The hidden modules are public for the binary, the tests and the benchmarks only. Hiding one
// lifts `missing_docs` from it, so each type that is exported below denies that itself.
mod author;
#[cfg(feature = "server")]
mod blocking;
#[cfg(feature = "server")]
mod budget;
#[doc(hidden)]
pub mod catalogue;
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod crawl;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod demo;
mod installer;
mod library;
#[doc(hidden)]
pub mod lint;
mod mcp;
#[doc(hidden)]
pub mod net;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod probe;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod seed;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod server;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod template;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod web;

pub use catalogue::{Change, ChangeKind, Credential, Difference, Risk, SignIn};
pub use library::{VerifiedTemplate, VerifyError, lint_file, read_template};
pub use lint::{Finding, ParamError, RequestHeader, Resolved, RuleId, Severity};
pub use seed::{DocId, DocUrl, Principal, Version};
pub use template::{
    Auth, CodeTool, Executor, Manifest, Mode, Param, ParamKind, Role, RoleName, Service, Template,
};

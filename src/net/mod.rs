//! Clients of other machines. Nothing that they bring is trusted.

pub mod fetch;
pub mod gateway;
pub(crate) mod guard;
pub(crate) mod http;
pub(crate) mod marketplace;
pub(crate) mod mcp;
pub mod remote;

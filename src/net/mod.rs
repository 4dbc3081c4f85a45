//! Clients of other machines. Nothing that they bring is trusted.

pub mod gateway;
pub(crate) mod guard;
pub(crate) mod mcp;

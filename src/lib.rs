//! Seedrack crawls, verifies, lints, indexes and serves Connector templates from the Seed
//! Hypermedia network. Data flows one way: a module uses only those declared above it.

pub mod author;
pub mod catalogue;
pub mod cli;
pub mod crawl;
pub mod demo;
pub mod lint;
mod mcp;
pub mod net;
pub mod probe;
pub mod search;
pub mod seed;
pub mod server;
pub mod store;
pub mod template;
pub mod text;
pub mod web;

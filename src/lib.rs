//! Seedrack crawls, verifies, lints, indexes and serves Connector templates from the Seed
//! Hypermedia network. Data flows one way: a module uses only those declared above it.

pub mod gateway;
pub mod search;
pub mod seed;

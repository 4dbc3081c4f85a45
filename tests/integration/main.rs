//! Tests through real parts. They share one binary, because linking is slow.

#![cfg(feature = "server")]
mod api;
mod classify;
mod crawl;
mod curated;
mod drafts;
mod hosts;
mod installing;
mod layout;
mod library;
mod limits;
mod lint;
mod outdated;
mod pages;
mod publishing;
mod released;
mod search;
mod site;
mod states;
mod store;
mod support;
mod tools;
mod updates;
mod upgrades;
mod vectors;

//! Tests through real parts. They share one binary, because linking is slow.
#![allow(clippy::unwrap_used)]

mod search;

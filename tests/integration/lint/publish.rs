//! `seedrack publish`

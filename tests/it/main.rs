//! The program as a user runs it. This is one binary, because linking takes time.
//!
//! The tests are in two tiers. Those that need only our program run under plain `cargo test`. Those
//! that need another, such as kustomize, flux, git or an API server, are marked
//! `#[ignore = "needs …"]`: `scripts/test` installs and starts what they need, and runs both tiers.
//! `scripts/check-tiers` fails for a test that is in the wrong one.

#![cfg(unix)]
#![allow(clippy::disallowed_methods, reason = "they differ only on Windows")]
#![warn(clippy::ignore_without_reason)]

mod charts;
mod cluster;
mod engine;
mod flux;
mod plugin;
mod production;
mod released;
mod repository;
mod review;
mod screens;
mod support;

//! The program as a user runs it, judged by the real kustomize, flux, kubectl and API server.
//! `scripts/test` installs and starts those. It is one binary, because linking takes time.

#![cfg(unix)]

mod cluster;
mod engine;
mod flux;
mod plugin;
mod screens;
mod support;

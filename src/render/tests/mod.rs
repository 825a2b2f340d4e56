//! Tests of whole renders, and what they share.

mod edits;
mod workspace;

use std::path::PathBuf;

use super::request::{Decryption, Goal, Input, OutsideSources, Request, SearchScope, SpecChoice, VariableFlags};
use crate::flux::layering::Layering;
use crate::kustomize;
use crate::source::Network;

/// What `build --offline FOLDER` asks for.
fn request(folder: PathBuf) -> Request {
    Request {
        stops_at_suspended: true,
        reuse: Default::default(),
        input: Input::Folder(folder),
        spec: SpecChoice::Search(SearchScope::Repository),
        pick: None,
        source_root: None,
        reach: None,
        network: Network::Offline,
        goal: Goal::Print,
        variables: VariableFlags::default(),
        kustomize: kustomize::Options::default(),
        substitution: Default::default(),
        layering: Layering::InPlace,
        build_metadata: Vec::new(),
        decryption: Decryption::AsInSpec,
        outside_sources: OutsideSources::Missing,
        owner_labels: false,
        overrides: Default::default(),
        rehash: true,
        is_recursive: false,
        renders_charts: false,
        local_sources: Vec::new(),
        roll_unhashed: false,
    }
}

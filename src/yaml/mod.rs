//! YAML as Go's libraries read and write it, with positions.
//!
//! kustomize reads manifests with go-yaml v3, and reads its own files and writes everything with
//! go-yaml v2, by way of JSON. Both leave traces in the output, so both are modelled here.
//!
//! Text becomes a [`Node`] in [`parse()`], is brought to JSON's types and order by [`normalize()`], and
//! becomes text again in [`emit()`].

mod breaks;
pub mod decode;
mod emit;
mod encoding;
mod folding;
mod json;
mod key_index;
mod key_order;
mod merge_keys;
mod node;
mod normalize;
mod parse;
mod quoting;
mod resolve;
mod restyle;
mod scalar_writer;
mod size;
#[cfg(test)]
mod tests;
mod timestamp;

pub use emit::{emit, emit_stream, emit_unfolded, emit_with_spans};
pub use encoding::to_text;
pub use json::{from_json, to_json, to_json_indented};
pub use key_index::KeyIndex;
pub use node::{Links, Map, Node, Scalar, Seq, Style, Text};
pub use normalize::{normalize, printed, sorted};
pub use parse::{parse, parse_one};
pub use quoting::natural_style;
pub use resolve::{Dialect, Tag, float_text, resolve};
pub use restyle::emit_as_written;
pub use size::check_size;

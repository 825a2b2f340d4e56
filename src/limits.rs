//! The bounds on input. Each is far above real use, and `docs/kustomize.md` states them.

/// Bytes in one input file. The API server takes about 1.5 MiB an object.
pub const FILE_BYTES: u64 = 64 << 20;

/// Levels of mappings and lists in one document.
pub const NESTING: usize = 200;

/// Nodes in one file or one object, with aliases written out.
pub const NODES: usize = 2_000_000;

/// Bytes of text in one file or one object, with aliases written out.
pub const EXPANDED_BYTES: usize = 128 << 20;

/// Nodes that aliases may add to one file.
pub const ALIASED_NODES: usize = 500_000;

/// Kustomizations that include one another, in a line.
pub const BASE_DEPTH: usize = 100;

/// Times that one build may enter the same kustomization. Bases that each include the next one
/// twice double the work at every level, without being a cycle.
pub const BASE_REPEATS: usize = 5_000;

/// Symbolic links followed for one path.
pub const SYMLINKS: usize = 40;

/// `${…}` expressions inside one another.
pub const EXPRESSION_NESTING: usize = 50;

/// The limits on nesting bound the recursion, and this is ample for them on any platform.
pub const STACK_BYTES: usize = 64 << 20;

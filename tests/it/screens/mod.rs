//! What a user sees, word for word. The expected text is in `tests/snapshots`.

mod cluster;
mod errors;
mod help;
mod render;

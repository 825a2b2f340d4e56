//! Changes to objects as values: which object, its two states, and what of them may be shown.
//!
//! Nothing here reads a file or asks a cluster.

mod difference;
mod fields;
pub mod items;
mod key;
mod mask;
mod masked_message;
mod masked_states;
mod path;
mod veil;

pub use difference::{Difference, States};
pub use fields::{Edit, FieldChange, Side, Stems, field_changes};
pub use key::Key;
pub use mask::{Mask, Past};
pub use path::{FieldPath, ItemKey, Step};
pub use veil::{Cover, Veil};

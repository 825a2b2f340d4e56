//! Changes to objects as values: which object, its two states, and what of them may be shown.
//!
//! Nothing here reads a file or asks a cluster.

mod difference;
mod key;
mod mask;
mod masked_message;
mod masked_states;

pub use difference::{Difference, States};
pub use key::Key;
pub use mask::{Mask, Past};

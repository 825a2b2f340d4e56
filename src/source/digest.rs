//! Short names for long texts.

use sha2::{Digest, Sha256};

/// The first `bytes` of the SHA-256 of `text`, in hexadecimal.
pub fn short_digest(text: impl AsRef<[u8]>, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

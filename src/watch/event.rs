//! What a watch can be told.

/// What a key asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    ApplyAll,
    ShowDiff,
    Pause,
    Consent,
    Quit,
}

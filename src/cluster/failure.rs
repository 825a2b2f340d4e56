//! Why work on a cluster ended, in the terms that decide whether to try again.

use crate::diagnostic::{Code, Diagnostic};

/// Others may write an object between our read and our write this many times in a row.
pub const MOST_CONFLICTS: usize = 8;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Failure {
    /// A file or a flag is wrong, and only an edit helps.
    Input(Diagnostic),
    /// The cause, such as an outage, may go away by itself.
    Transient(Diagnostic),
    /// The cluster or its state is in the way, until somebody changes that.
    Refused(Diagnostic),
    /// A refusal of the handshake or the login, which concerns no single object.
    NoAccess(Diagnostic),
}

impl Failure {
    /// Changes the message, and keeps the kind.
    pub fn map(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        match self {
            Self::Input(error) => Self::Input(change(error)),
            Self::Transient(error) => Self::Transient(change(error)),
            Self::Refused(error) => Self::Refused(change(error)),
            Self::NoAccess(error) => Self::NoAccess(change(error)),
        }
    }

    pub fn while_doing(self, action: impl std::fmt::Display) -> Self {
        self.map(|error| error.while_doing(action))
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Input(error) => error,
            Failure::Transient(error) => error.code(Code::Unreachable),
            Failure::Refused(error) | Failure::NoAccess(error) => error.code(Code::Refused),
        }
    }
}

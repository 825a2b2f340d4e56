//! What a request can end in, other than success.

use http::StatusCode;
use serde_json::Value;

use crate::cluster::failure::Failure;
use crate::cluster::json::text;
use crate::diagnostic::Diagnostic;

pub const CHECK_SERVER: &str = "check that the cluster's `server` is the URL of a Kubernetes API";

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Clone, Debug)]
pub enum ApiError {
    /// No answer came, or only one that says to try later.
    Unavailable(String),
    /// The handshake or the login fails, and will for every other request too.
    NoAccess(String),
    /// `status` is the server's `Status` object.
    Refused { code: u16, message: String, status: Value },
}

impl ApiError {
    /// What a response that is not a success means.
    pub fn from_response(code: StatusCode, status: Value) -> Self {
        let message = match text(&status, "/message") {
            "" if code.is_success() => format!("the server's answer is not JSON; {CHECK_SERVER}"),
            "" if code.is_redirection() => format!("the server answered {code}, which is not followed; {CHECK_SERVER}"),
            "" => format!("the server answered {code}"),
            message => message.to_owned(),
        };
        let is_transient = match code.as_u16() {
            429 | 502..=504 => true,
            500 => text(&status, "/reason") == "ServerTimeout",
            _ => false,
        };
        if is_transient { Self::Unavailable(message) } else { Self::Refused { code: code.as_u16(), message, status } }
    }

    pub fn has_code(&self, wanted: u16) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }

    /// The server gives no reason for trouble with etcd, nor for a manifest that does not fit its schema.
    pub fn is_unexplained(&self) -> bool {
        matches!(self, Self::Refused { code: 500, status, .. } if text(status, "/reason").is_empty())
    }

    /// Whether it may be about the whole server, and so is not to be blamed on one object.
    pub fn is_general(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::NoAccess(_))
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Unavailable(message) | Self::NoAccess(message) | Self::Refused { message, .. } => message,
        }
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Unavailable(message) => Self::Transient(Diagnostic::new(message)),
            ApiError::NoAccess(message) => Self::NoAccess(Diagnostic::new(message)),
            ApiError::Refused { message, .. } => Self::Refused(Diagnostic::new(message)),
        }
    }
}

pub trait IgnoreStatus<T> {
    /// Makes `None` of a refusal with one of `codes`.
    fn ignore_status(self, codes: &[u16]) -> ApiResult<Option<T>>;
}

impl<T> IgnoreStatus<T> for ApiResult<T> {
    fn ignore_status(self, codes: &[u16]) -> ApiResult<Option<T>> {
        match self {
            Err(ApiError::Refused { code, .. }) if codes.contains(&code) => Ok(None),
            other => other.map(Some),
        }
    }
}

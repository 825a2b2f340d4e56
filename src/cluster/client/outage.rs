//! Telling an outage of the server from trouble with one of its APIs.
//!
//! An aggregated API without its Service, or a webhook that hangs, gives the same answers as a server
//! that is down. So the server is asked for something that depends on neither.

use std::time::Duration;

use http::StatusCode;

use super::address::Collection;
use super::api::Api;
use super::error::{ApiError, ApiResult};
use super::request::{Detail, Request};
use super::transport::Delivery;

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether the server answers a read from its storage. It does not matter if the user may make it.
pub async fn server_answers(api: &Api) -> bool {
    let probe = Request::get(Collection::new("v1", "namespaces", "").item("default"), Detail::Metadata);
    // Once only: the request that failed has had the retries.
    let session = api.session();
    let exchange = async { session.send(&*session.login().await?, &probe, Delivery::Whole).await };
    let Ok(response) = session.within(PROBE_TIMEOUT, exchange).await else { return false };
    matches!(response.status(), StatusCode::OK | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
}

/// What a 401 means once a new login has not helped. An aggregated API or a webhook may give one
/// to a user whom the server itself accepts.
pub async fn unauthorized(api: &Api, error: ApiError) -> ApiError {
    if server_answers(api).await {
        return error;
    }
    ApiError::NoAccess("the cluster does not accept the credentials; log in again".into())
}

/// A failed read as a refusal that concerns only this API. `Err` if the server is out of reach.
pub async fn confined(api: &Api, group: &str, version: &str, error: ApiError) -> ApiResult<ApiError> {
    match error {
        ApiError::NoAccess(_) => return Err(error),
        ApiError::Refused { .. } => return Ok(error),
        ApiError::Unavailable(_) => {}
    }
    // Only the server itself serves a group such as `apps`.
    let is_built_in = !group.contains('.');
    if is_built_in || !server_answers(api).await {
        return Err(error);
    }
    Ok(ApiError::Refused {
        code: StatusCode::SERVICE_UNAVAILABLE.as_u16(),
        message: format!("the API {group}/{version} is not working, though the cluster is: {}", error.message()),
        status: serde_json::Value::Null,
    })
}

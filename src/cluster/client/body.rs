//! The body of a response, as it comes and without its compression.

use std::io::Write;

use flate2::write::MultiGzDecoder;
use http::header::CONTENT_ENCODING;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tower::BoxError;

pub struct Body {
    incoming: Incoming,
    /// A compressed stream may be many gzip members, such as one for each event of a watch.
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
}

impl Body {
    pub fn of(response: http::Response<Incoming>) -> http::Response<Self> {
        let encoding = response.headers().get(CONTENT_ENCODING);
        let is_gzip = encoding.is_some_and(|encoding| encoding.as_bytes().eq_ignore_ascii_case(b"gzip"));
        response.map(|incoming| Self { incoming, gzip: is_gzip.then(|| MultiGzDecoder::new(Vec::new())) })
    }

    /// What has come since the last call, which may be nothing. `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let Some(frame) = self.incoming.frame().await else { return Ok(None) };
        let bytes = frame?.into_data().unwrap_or_default();
        let Some(gzip) = &mut self.gzip else { return Ok(Some(bytes.into())) };
        gzip.write_all(&bytes)?;
        gzip.flush()?;
        Ok(Some(std::mem::take(gzip.get_mut())))
    }

    pub async fn whole(mut self) -> Result<Vec<u8>, BoxError> {
        let mut whole = Vec::new();
        while let Some(mut part) = self.next().await? {
            whole.append(&mut part);
        }
        Ok(whole)
    }
}

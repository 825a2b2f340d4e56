//! Which server is trusted, and the certificate that we show to it.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, InconsistentKeys, RootCertStore,
    SignatureScheme,
};

use crate::diagnostic::{Result, problem};

#[derive(Clone)]
pub enum Trust {
    System,
    /// In PEM.
    Authorities(Vec<u8>),
    /// `insecure-skip-tls-verify`.
    Anyone,
}

fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring builds on every platform without cmake")]
    rustls::crypto::ring::default_provider().into()
}

pub fn client_config(trust: &Trust, identity: Option<CertifiedKey>) -> Result<ClientConfig> {
    let verifier: Arc<dyn ServerCertVerifier> = match trust {
        Trust::System => Arc::new(rustls_platform_verifier::Verifier::new(provider()).map_err(|error| {
            problem!("the kubeconfig names no certificate authority, and the system's cannot be read: {error}")
        })?),
        Trust::Authorities(pem) => Arc::new(Authorities::new(pem)?),
        Trust::Anyone => Arc::new(Unverified),
    };
    let builder = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .map_err(|error| problem!("cannot set up TLS: {error}"))?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    Ok(match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    })
}

/// A client certificate with its key, from PEM. The certificate is for the server to judge, so one
/// that rustls cannot read, such as one of version 1, is shown all the same.
pub fn identity(certificate: &[u8], key: &[u8]) -> Result<CertifiedKey> {
    let chain: Vec<CertificateDer> = sections(certificate);
    if chain.is_empty() {
        return Err(problem!("the client certificate is not in PEM form"));
    }
    let Some(labelled) = sections::<PrivateKeyDer>(key).into_iter().next() else {
        return Err(problem!("the client key is not in PEM form, or is encrypted"));
    };
    // Go tells a key's format by its content, whatever the label says.
    let key = PrivateKeyDer::try_from(labelled.secret_der().to_vec()).unwrap_or(labelled);
    let key = provider().key_provider.load_private_key(key).map_err(|_| {
        problem!("the client key is of a kind that is not supported")
            .help("use RSA of 2048 to 4096 bits, ECDSA with P-256 or P-384, or Ed25519")
    })?;
    let identity = CertifiedKey::new(chain, key);
    if identity.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
        return Err(problem!("the client key does not belong to the client certificate"));
    }
    Ok(identity)
}

/// The PEM sections of one type. As in Go, a damaged one does not spoil the others.
fn sections<T: PemObject>(pem: &[u8]) -> Vec<T> {
    const START: &str = "-----BEGIN ";
    let lines: Vec<String> = String::from_utf8_lossy(pem).lines().map(|line| line.trim().to_owned()).collect();
    let read = |section| T::from_pem_slice(format!("{START}{section}\n").as_bytes()).ok();
    lines.join("\n").split(START).skip(1).filter_map(read).collect()
}

/// Why a handshake failed, unless another try may end otherwise.
pub fn lasting_cause(error: &Error) -> Option<String> {
    Some(match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "its certificate is signed by an unknown authority; check the kubeconfig's `certificate-authority`".into()
        }
        Error::InvalidCertificate(cause) if is_authority(cause) => {
            "its certificate is not trusted: it is that of an authority, which the kubeconfig does not name".into()
        }
        Error::InvalidCertificate(cause) => format!("its certificate is not trusted: {cause}"),
        // A server says this while it has no certificate yet, and a damaged record is the network's doing.
        Error::AlertReceived(AlertDescription::InternalError | AlertDescription::BadRecordMac)
        | Error::DecryptError => return None,
        Error::AlertReceived(AlertDescription::CertificateRequired) => "it asks for a client certificate".into(),
        Error::AlertReceived(alert) => {
            format!("it refused the TLS handshake ({alert:?}); check the client certificate and `tls-server-name`")
        }
        Error::InvalidMessage(_) => "it does not speak TLS; for plain HTTP, start its URL with `http://`".into(),
        other => format!("the TLS handshake failed: {other}"),
    })
}

fn is_authority(error: &CertificateError) -> bool {
    let CertificateError::Other(other) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}

/// Trusts what the kubeconfig's authorities have signed and, as Go does, those certificates themselves.
#[derive(Debug)]
struct Authorities {
    certificates: Vec<CertificateDer<'static>>,
    signed: Arc<WebPkiServerVerifier>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Authorities {
    fn new(pem: &[u8]) -> Result<Self> {
        let certificates: Vec<CertificateDer> = sections(pem);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let signed = WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
            .build()
            .map_err(|_| problem!("the certificate authority holds no certificate in PEM form"))?;
        Ok(Self { certificates, signed, algorithms: provider().signature_verification_algorithms })
    }

    /// webpki has no check of the dates alone. It makes that first, and only then objects that the
    /// certificate is an authority's or has no known issuer, neither of which matters for a named one.
    fn check_dates(&self, certificate: &ParsedCertificate, now: UnixTime) -> Result<(), Error> {
        let no_roots = RootCertStore::empty();
        match verify_server_cert_signed_by_trust_anchor(certificate, &no_roots, &[], now, self.algorithms.all) {
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => Ok(()),
            Err(Error::InvalidCertificate(cause)) if is_authority(&cause) => Ok(()),
            verdict => verdict,
        }
    }
}

impl ServerCertVerifier for Authorities {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.certificates.contains(certificate) {
            return self.signed.verify_server_cert(certificate, intermediates, name, ocsp_response, now);
        }
        let named = ParsedCertificate::try_from(certificate)?;
        self.check_dates(&named, now)?;
        verify_server_name(&named, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.signed.supported_verify_schemes()
    }
}

/// For `insecure-skip-tls-verify` alone. A signature by a key that may be anyone's proves nothing.
#[derive(Debug)]
struct Unverified;

impl ServerCertVerifier for Unverified {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = provider().signature_verification_algorithms.supported_schemes();
        schemes.push(SignatureScheme::ECDSA_NISTP521_SHA512);
        schemes
    }
}

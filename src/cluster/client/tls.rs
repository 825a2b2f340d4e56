//! Which server is trusted, and the certificate that we show to it.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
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
            "its certificate is signed by an unknown authority, or an expired one; check the kubeconfig's `certificate-authority`".into()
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
    algorithms: WebPkiSupportedAlgorithms,
}

/// What a certificate says that it is.
enum Role {
    Authority,
    Server,
}

impl Authorities {
    fn new(pem: &[u8]) -> Result<Self> {
        let mut certificates: Vec<CertificateDer> = sections(pem);
        certificates.retain(|certificate| webpki::anchor_from_trusted_cert(certificate).is_ok());
        if certificates.is_empty() {
            return Err(problem!("the certificate authority holds no certificate in PEM form"));
        }
        Ok(Self { certificates, algorithms: provider().signature_verification_algorithms })
    }

    /// An error if it is not valid `now`. webpki has no check of the dates alone. It makes that first,
    /// and only then objects that the certificate is an authority's, or else has no known issuer.
    fn role_of(&self, certificate: &ParsedCertificate, now: UnixTime) -> Result<Role, Error> {
        let no_roots = RootCertStore::empty();
        match verify_server_cert_signed_by_trust_anchor(certificate, &no_roots, &[], now, self.algorithms.all) {
            Ok(()) | Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => Ok(Role::Server),
            Err(Error::InvalidCertificate(cause)) if is_authority(&cause) => Ok(Role::Authority),
            Err(error) => Err(error),
        }
    }

    /// Those that may sign. webpki would let each do so, whatever its dates and its role; Go does not.
    fn roots(&self, now: UnixTime) -> RootCertStore {
        let may_sign = |certificate: &&CertificateDer| match ParsedCertificate::try_from(*certificate) {
            // webpki cannot read a date before 1970, which Go writes where none was set.
            Ok(parsed) => matches!(
                self.role_of(&parsed, now),
                Ok(Role::Authority) | Err(Error::InvalidCertificate(CertificateError::BadEncoding))
            ),
            // One of version 1 states no role, and only a trust anchor can be made of it.
            Err(_) => true,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.certificates.iter().filter(may_sign).cloned());
        roots
    }
}

impl ServerCertVerifier for Authorities {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        if self.certificates.contains(certificate) {
            self.role_of(&parsed, now)?;
        } else {
            let roots = self.roots(now);
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all)?;
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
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

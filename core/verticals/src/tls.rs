//! Whom we trust, and who we say we are.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
};

use crate::{SettingsError, USER_AGENT};

type Verifier = Arc<WebPkiServerVerifier>;

#[allow(deprecated, reason = "ring needs only a C compiler, and starts fastest on Lambda")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));
static BUNDLED: LazyLock<Option<Verifier>> =
    LazyLock::new(|| trusting(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned()));
/// Honours `SSL_CERT_FILE` and `SSL_CERT_DIR`.
static SYSTEM: LazyLock<Option<Verifier>> =
    LazyLock::new(|| trusting(rustls_native_certs::load_native_certs().certs));

/// The contents of PEM files.
#[derive(Clone, Default)]
pub struct TlsSettings {
    /// The only authorities to trust. Without it, the public ones and the system's are trusted.
    pub ca_pem: Option<Vec<u8>>,
    /// A client certificate chain and its private key.
    pub identity_pem: Option<Vec<u8>>,
}

impl TlsSettings {
    pub(crate) fn client_config(&self) -> Result<ClientConfig, SettingsError> {
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .expect("ring supports TLS 1.2 and 1.3");
        let builder = match &self.ca_pem {
            Some(pem) => builder.with_webpki_verifier(
                certificates(pem).and_then(trusting).ok_or(SettingsError::Authority)?,
            ),
            None => builder.dangerous().with_custom_certificate_verifier(Arc::new(LazyRoots)),
        };
        let Some(pem) = &self.identity_pem else { return Ok(builder.with_no_client_auth()) };
        let chain = certificates(pem).ok_or(SettingsError::ClientCertificate)?;
        let key = PrivateKeyDer::from_pem_slice(pem);
        let key = key.map_err(|_| SettingsError::ClientKey)?;
        builder.with_client_auth_cert(chain, key).map_err(|_| SettingsError::ClientKey)
    }
}

/// A client for everything that is not a vertical. Making one reads no file.
///
/// It follows no redirect, since that could carry an API key to another origin.
pub fn http_client() -> reqwest::Client {
    let mut tls = TlsSettings::default().client_config().expect("the defaults hold no PEM");
    tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(USER_AGENT)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .build()
        .expect("reqwest is built with this version of rustls")
}

fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    found.ok().filter(|found| !found.is_empty())
}

/// `None` when no certificate is usable.
fn trusting(authorities: impl IntoIterator<Item = CertificateDer<'static>>) -> Option<Verifier> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities);
    WebPkiServerVerifier::builder_with_provider(Arc::new(roots), PROVIDER.clone()).build().ok()
}

/// The usual verification, with roots loaded on first need: reading the system's takes longer than
/// the rest of a cold start.
#[derive(Debug)]
struct LazyRoots;

impl ServerCertVerifier for LazyRoots {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verify = |roots: &Option<Verifier>| {
            let roots = roots.as_ref().ok_or(CertificateError::UnknownIssuer)?;
            roots.verify_server_cert(end_entity, intermediates, server_name, ocsp_response, now)
        };
        match verify(&BUNDLED) {
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => verify(&SYSTEM),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signed, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

//! Credentials, redirects and TLS.

use std::sync::Arc;

use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use hmac::{Hmac, KeyInit, Mac};
use portico_testkit::{Reply, Seen};
use portico_verticals::{SettingsError, SigV4, TlsSettings};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};

use crate::*;

fn with_token(stub: &Stub) -> HttpVertical {
    let mut settings = settings(&stub.url());
    settings.headers.insert("authorization", "Bearer secret".parse().unwrap());
    HttpVertical::new(settings).unwrap()
}

#[tokio::test]
async fn a_redirect_within_the_origin_is_followed_and_remembered() {
    let stub = legacy();
    stub.on("*", |seen| match seen.uri.path() {
        "/mcp" => Reply::status(307).with_header("location", "/mcp/"),
        _ => Reply::Normal,
    });
    echo(&with_token(&stub)).await.unwrap();
    let [call] = &stub.seen("tools/call")[..] else { panic!("the call was redirected") };
    assert_eq!((call.uri.path(), call.header("authorization")), ("/mcp/", Some("Bearer secret")));
}

#[tokio::test]
async fn other_redirects_are_not() {
    let (stub, elsewhere) = (legacy(), legacy());
    for location in [elsewhere.url(), stub.url()] {
        stub.always("*", Reply::status(308).with_header("location", &location));
        let error = echo(&with_token(&stub)).await.unwrap_err().to_string();
        assert!(error.contains("redirects") && !error.contains("127.0.0.1"), "{error}");
    }
    assert!(elsewhere.seen("*").is_empty());
}

#[tokio::test]
async fn a_password_in_the_url_becomes_a_header() {
    let stub = legacy();
    let url = stub.url().replace("//", "//ann:p%40ss@");
    echo(&HttpVertical::new(settings(&url)).unwrap()).await.unwrap();
    assert_eq!(stub.seen("tools/call")[0].header("authorization"), Some("Basic YW5uOnBAc3M="));
}

/// Works the signature out from what arrived, as AWS does.
fn expected_signature(seen: &Seen, signed_headers: &str) -> String {
    let time = seen.header("x-amz-date").unwrap();
    let scope = format!("{}/eu-central-1/lambda/aws4_request", &time[..8]);
    let line = |name| format!("{name}:{}\n", seen.header(name).unwrap());
    let headers: String = signed_headers.split(';').map(line).collect();
    let body = hex::encode(Sha256::digest(&seen.bytes));
    let verb = &seen.verb;
    let request = Sha256::digest(format!("{verb}\n/mcp\n\n{headers}\n{signed_headers}\n{body}"));
    let text = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{}", hex::encode(request));
    hex::encode(scope.split('/').chain([&*text]).fold(b"AWS4dummy".to_vec(), |key, part| {
        let mac = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(part);
        mac.finalize().into_bytes().to_vec()
    }))
}

#[tokio::test]
async fn every_request_is_signed() {
    let stub = legacy().with_sessions();
    let credentials = Credentials::new("dummy", "dummy", Some("token".into()), None, "test");
    let sigv4 = Some(SigV4 {
        credentials: SharedCredentialsProvider::new(credentials),
        region: "eu-central-1".into(),
        service: "lambda".into(),
    });
    let vertical = HttpVertical::new(HttpSettings { sigv4, ..settings(&stub.url()) }).unwrap();
    echo(&vertical).await.unwrap();
    for seen in stub.seen("*") {
        let (_, signed) = seen.header("authorization").unwrap().split_once("Headers=").unwrap();
        let (names, signature) = signed.split_once(", Signature=").unwrap();
        assert!(names.contains("host") && names.contains("x-amz-security-token"));
        assert_eq!(signature, expected_signature(&seen, names));
    }
}

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate and its key.
    fn issue(&self, name: &str) -> Vec<u8> {
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.0);
        (certificate.unwrap().pem() + &key.serialize_pem()).into_bytes()
    }

    /// The URL of a TLS front for `stub` that demands a client certificate.
    async fn front(&self, stub: &Stub, name: &str) -> String {
        #[allow(deprecated, reason = "ring is the one TLS backend of the workspace")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        let pem = self.issue(name);
        let chain = vec![CertificateDer::from_pem_slice(&pem).unwrap()];
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), ring.clone());
        let config = ServerConfig::builder_with_provider(ring)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients.build().unwrap())
            .with_single_cert(chain, PrivateKeyDer::from_pem_slice(&pem).unwrap());
        let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}/mcp", listener.local_addr().unwrap());
        let port = settings(&stub.url()).url.port().unwrap();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let Ok(mut outside) = acceptor.accept(socket).await else { continue };
                let mut inside = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
                tokio::spawn(async move {
                    tokio::io::copy_bidirectional(&mut outside, &mut inside).await
                });
            }
        });
        url
    }
}

#[tokio::test]
async fn a_private_authority_and_a_client_certificate_get_in() {
    let (stub, authority) = (legacy(), Authority::new());
    let url = authority.front(&stub, "127.0.0.1").await;
    let misnamed = authority.front(&stub, "shop.example").await;
    let saved_on_windows = authority.0.pem().replace('\n', "\r\n");
    let (ca, identity) = (Some(saved_on_windows.into_bytes()), Some(authority.issue("portico")));
    let call = async |url: &str, ca_pem: &Option<_>, identity_pem: &Option<_>| {
        let tls = TlsSettings { ca_pem: ca_pem.clone(), identity_pem: identity_pem.clone() };
        let vertical = HttpVertical::new(HttpSettings { tls, ..settings(url) }).unwrap();
        echo(&vertical).await.map_err(|error| error.to_string())
    };
    assert!(call(&url, &ca, &identity).await.is_ok());
    assert!(call(&url, &ca, &None).await.is_err());
    assert!(call(&url, &None, &identity).await.unwrap_err().contains("unknown authority"));
    assert!(call(&misnamed, &ca, &identity).await.unwrap_err().contains("another host name"));
}

#[test]
fn unusable_settings_are_refused_at_once() {
    let authority = Authority::new();
    let refusal = |url, ca_pem, identity_pem| {
        let tls = TlsSettings { ca_pem, identity_pem };
        HttpVertical::new(HttpSettings { tls, ..settings(url) }).err()
    };
    let url = "https://127.0.0.1/mcp";
    let foreign_key = [authority.0.pem().into_bytes(), authority.issue("other")].concat();
    assert_eq!(refusal("ftp://127.0.0.1/", None, None), Some(SettingsError::Url));
    assert_eq!(refusal(url, Some(b"text".into()), None), Some(SettingsError::Authority));
    assert_eq!(refusal(url, None, Some(Vec::new())), Some(SettingsError::ClientCertificate));
    assert_eq!(refusal(url, None, Some(foreign_key)), Some(SettingsError::ClientKey));
}

#[tokio::test]
async fn the_general_client_follows_no_redirect() {
    let stub = legacy();
    stub.always("GET", Reply::status(302).with_header("location", "/elsewhere"));
    let response = portico_verticals::http_client().get(stub.url()).send().await.unwrap();
    assert_eq!(response.status(), 302);
}

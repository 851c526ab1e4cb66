//! From a vertical's config to a client of its server.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use indexmap::IndexMap;
use portico_protocol::{Vertical, VerticalId};
use portico_proxy::{Guard, VerticalClient};
use portico_verticals::{
    ChildSettings, ChildVertical, HttpSettings, HttpVertical, ReplyLimits, SessionSettings, SigV4,
    TlsSettings,
};

use crate::{App, Place, SetupError, aws::aws_config, lambda::STACK, sessions::StoredSessions};
use portico_config::{Secret, SigV4Config, TlsConfig, VerticalConfig, WebUrl, read_text};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

impl App {
    /// A client for each vertical, in the config's order. None has touched its server yet.
    pub async fn clients(&self) -> Result<&IndexMap<VerticalId, VerticalClient>, SetupError> {
        let build = async || {
            let mut clients = IndexMap::new();
            for (id, vertical) in &self.config.verticals {
                clients.insert(
                    id.clone(),
                    Wiring { app: self, id, vertical }.vertical_client().await?,
                );
            }
            Ok(clients)
        };
        self.clients.get_or_try_init(build).await
    }

    /// Deployed, a vertical that cannot be set up is logged and left out, and costs no other.
    pub(crate) async fn clients_to_serve(
        &self,
    ) -> Result<HashMap<VerticalId, VerticalClient>, SetupError> {
        if !self.is_deployed() {
            return Ok(self.clients().await?.clone().into_iter().collect());
        }
        let mut clients = HashMap::new();
        for (id, vertical) in &self.config.verticals {
            match (Wiring { app: self, id, vertical }).vertical_client().await {
                Ok(vertical_client) => clients.extend([(id.clone(), vertical_client)]),
                Err(error) => tracing::error!("{error}"),
            }
        }
        Ok(clients)
    }

    fn is_deployed(&self) -> bool {
        self.place == Place::Lambda && self.environment.get(STACK).is_some()
    }
}

struct Wiring<'a> {
    app: &'a App,
    id: &'a VerticalId,
    vertical: &'a VerticalConfig,
}

impl Wiring<'_> {
    async fn vertical_client(&self) -> Result<VerticalClient, SetupError> {
        let Self { app, vertical, .. } = self;
        let kept = app.runtime.clients().get(self.id).cloned();
        let (client, staging) = match (kept, &vertical.candidate_url) {
            (Some(kept), _) => (kept.client, kept.staging),
            (None, Some(url)) => {
                let staging = self.over_http(url, self.candidate_headers(url)).await?;
                (self.client().await?, Some(staging))
            }
            (None, None) => (self.client().await?, None),
        };
        let own_timeout = app.in_process(self.id)?.and_then(|server| server.timeout);
        let (own, shared) = (&vertical.guard, &app.config.guard);
        let vertical_client = VerticalClient {
            client,
            staging,
            timeout: vertical.timeout.or(own_timeout).unwrap_or(DEFAULT_TIMEOUT),
            protection: app.config.protection(vertical),
            guard: Guard {
                action: own.action.or(shared.action).unwrap_or_default(),
                personal: own.also.clone().or_else(|| shared.also.clone()).unwrap_or_default(),
            },
        };
        app.runtime.clients().insert(self.id.clone(), vertical_client.clone());
        Ok(vertical_client)
    }

    async fn client(&self) -> Result<Arc<dyn Vertical>, SetupError> {
        match self.vertical {
            VerticalConfig { url: Some(url), .. } => {
                self.over_http(url, &self.vertical.headers).await
            }
            VerticalConfig { command: Some(command), .. } => self.child(command.expose()),
            _ => {
                Ok(self.app.in_process(self.id)?.ok_or_else(|| self.error("it has no address"))?)
            }
        }
    }

    fn child(&self, command: &[String]) -> Result<Arc<dyn Vertical>, SetupError> {
        if self.app.is_deployed() {
            return Err(self.error("a `command` runs only locally; give the server's `url`"));
        }
        let (program, args) = command.split_first().ok_or_else(|| self.error("no command"))?;
        let env =
            self.vertical.env.iter().map(|(name, value)| (name.clone(), value.expose().clone()));
        let folder = &self.app.config.folder;
        Ok(Arc::new(ChildVertical::new(ChildSettings {
            env: env.collect(),
            cwd: Some(folder.clone()).filter(|folder| !folder.as_os_str().is_empty()),
            limits: self.limits(),
            ..ChildSettings::new(program, args.to_vec())
        })))
    }

    /// Production's credentials stay with its origin.
    fn candidate_headers(&self, staging: &WebUrl) -> &IndexMap<String, Secret> {
        let VerticalConfig { url, headers, candidate_headers, .. } = self.vertical;
        let shares_origin = url.as_ref().is_some_and(|url| url.origin() == staging.origin());
        if candidate_headers.is_empty() && shares_origin { headers } else { candidate_headers }
    }

    async fn over_http(
        &self,
        url: &WebUrl,
        headers: &IndexMap<String, Secret>,
    ) -> Result<Arc<dyn Vertical>, SetupError> {
        let sigv4 = match &self.vertical.sigv4 {
            Some(sigv4) => Some(self.sigv4(sigv4).await?),
            None => None,
        };
        let tls = self.vertical.tls.as_ref().map(|tls| self.tls(tls)).transpose()?;
        let client = HttpVertical::new(HttpSettings {
            url: url.to_url(),
            headers: header_map(headers),
            limits: self.limits(),
            sessions: self.sessions(),
            tls: tls.unwrap_or_default(),
            sigv4,
            credential: self.app.credential(self.vertical, url),
        });
        Ok(Arc::new(client.map_err(|error| self.error(error))?))
    }

    fn sessions(&self) -> SessionSettings {
        let limits = &self.app.config.limits;
        let stored = |store| Arc::new(StoredSessions::new(store, limits.session_idle)) as _;
        SessionSettings {
            mode: self.vertical.sessions,
            idle: limits.session_idle,
            most: limits.sessions.get(),
            store: self.app.store.clone().map(stored),
            vertical: self.id.to_string(),
        }
    }

    async fn sigv4(&self, config: &SigV4Config) -> Result<SigV4, SetupError> {
        let aws = aws_config().await;
        let region = config.region.clone().or_else(|| aws.region().map(ToString::to_string));
        Ok(SigV4 {
            credentials: aws.credentials_provider().ok_or_else(|| self.error("no credentials"))?,
            region: region.ok_or_else(|| self.error("set `sigv4.region` or AWS_REGION"))?,
            service: config.service.clone(),
        })
    }

    fn tls(
        &self,
        TlsConfig { ca, certificate, key }: &TlsConfig,
    ) -> Result<TlsSettings, SetupError> {
        let identity = match certificate.as_ref().zip(key.as_ref()) {
            Some((certificate, key)) => Some(
                self.pem("certificate", certificate)? + "\n" + &self.pem("key", key.expose())?,
            ),
            None => None,
        };
        let ca = ca.as_ref().map(|ca| self.pem("ca", ca)).transpose()?;
        Ok(TlsSettings { ca_pem: ca.map(Vec::from), identity_pem: identity.map(Vec::from) })
    }

    fn pem(&self, key: &str, value: &str) -> Result<String, SetupError> {
        if TlsConfig::is_pem(value) {
            return Ok(value.into());
        }
        // The value is not quoted: it may be a private key that has lost its first line.
        let text = read_text(&self.app.config.folder.join(value)).map_err(|error| {
            self.error(format!("`tls.{key}` is neither PEM text nor a readable file: {error}"))
        })?;
        // A chain is files joined end to end, and a mark before one would hide its certificate.
        Ok(text.replace('\u{FEFF}', ""))
    }

    fn limits(&self) -> ReplyLimits {
        let limits = self.app.limits();
        ReplyLimits { max_bytes: limits.result_bytes, max_depth: limits.depth }
    }

    fn error(&self, problem: impl ToString) -> SetupError {
        SetupError::Vertical { id: self.id.clone(), problem: problem.to_string() }
    }
}

/// Loading the config has refused every header that would be left out here.
pub(crate) fn header_map(headers: &IndexMap<String, Secret>) -> HeaderMap {
    let header = |(name, value): (&String, &Secret)| {
        let mut value = HeaderValue::try_from(value.expose()).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    headers.iter().filter_map(header).collect()
}

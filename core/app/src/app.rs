//! The one value that every function's router and every command is built from.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use indexmap::IndexMap;
use portico_access::{AccessControl, Exposure, OAuth, OAuthSettings, Perimeter, Signer, Tokens};
use portico_ledger::Ledger;
use portico_models::Models;
use portico_protocol::VerticalId;
use portico_proxy::{Limits, Proxy, VerticalClient};
use portico_releases::Manifest;
use portico_store::Store;
use tokio::sync::OnceCell;

use crate::token_list::StoredTokens;
use crate::{Program, runtime::Runtime};
use portico_config::{Config, Environment, WebUrl, decode_text, read_text};

/// Stands in for `access.secret`; a stack's generated secret has this key.
pub(crate) const SECRET: &str = "PORTICO_SECRET";

/// The largest result that fits a Lambda reply of 6 MiB, with room for its headers.
pub const LAMBDA_RESULT_BYTES: usize = 6_200_000;

/// Off Lambda no gateway gives up on a call, so a vertical's own timeout decides.
const LOCAL_DEADLINE: Duration = Duration::from_hours(1);

/// Where the process runs, which decides who can reach it and what it may start.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Place {
    /// A command, or a server that listens on loopback only.
    Loopback,
    /// A server that listens on another interface.
    Network,
    /// A function under `cargo lambda watch`.
    Watch,
    /// A function under `sam local`.
    SamLocal,
    /// A function on Lambda, or under an emulator that does not say what it is.
    Lambda,
}

impl Place {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Watch | Self::SamLocal | Self::Lambda)
    }
}

/// A config, wired to its store. Each part is built when it is first asked for, so a function
/// pays only for what it uses.
pub struct App {
    pub config: Config,
    pub environment: Environment,
    pub place: Place,
    /// `None`: the catalog lives in memory, and calls are only logged.
    pub store: Option<Store>,
    pub ledger: Ledger,
    /// How a local server was told its store and config, as shell words.
    pub flags: String,
    /// Where this process listens, if it is a local server.
    pub origin: Option<WebUrl>,
    pub(crate) signer: OnceLock<Arc<Signer>>,
    pub(crate) program: Program,
    pub(crate) runtime: Runtime,
    pub(crate) proxy: OnceCell<Arc<Proxy>>,
    pub(crate) clients: OnceCell<IndexMap<VerticalId, VerticalClient>>,
}

impl App {
    pub fn new(
        config: Config,
        environment: Environment,
        place: Place,
        store: Option<Store>,
    ) -> Self {
        Self {
            config,
            environment,
            place,
            ledger: store.as_ref().map_or_else(Ledger::in_memory, Ledger::stored),
            store,
            flags: String::new(),
            origin: None,
            signer: OnceLock::new(),
            program: Program::default(),
            runtime: Runtime::default(),
            proxy: OnceCell::new(),
            clients: OnceCell::new(),
        }
    }

    /// What a command needs in order to reach this app's store.
    pub fn command_flags(&self) -> String {
        match self.environment.get(crate::lambda::STACK).filter(|_| self.place == Place::Lambda) {
            Some(stack) => format!("--stack {stack}"),
            None => self.flags.clone(),
        }
    }

    pub fn models(&self) -> Models {
        let variable = |name: &str| self.environment.get(name).map(String::from);
        Models::new(&self.config.models, variable, &portico_verticals::http_client())
    }

    /// The text of `version-manifest.json`: the one beside the config, or that a function was built with.
    pub fn manifest_text(&self) -> Option<String> {
        let text = if !self.program.manifest.is_empty() && self.config.folder.as_os_str().is_empty()
        {
            decode_text(self.program.manifest)
        } else {
            read_text(&self.config.folder.join(Manifest::FILE))
        };
        match text {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                tracing::warn!("cannot read {}: {error}", Manifest::FILE);
                None
            }
            text => text.ok(),
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        let Config { limits, circuit_breaker, .. } = &self.config;
        let (deadline, most_result_bytes) = match Limits::default() {
            lambda if self.place.is_function() => (lambda.deadline, LAMBDA_RESULT_BYTES),
            _ => (LOCAL_DEADLINE, usize::MAX),
        };
        Limits {
            request_bytes: limits.request_size,
            result_bytes: limits.result_size.min(most_result_bytes),
            depth: limits.depth,
            deadline,
            breaker_failures: circuit_breaker.failures,
            breaker_pause: circuit_breaker.cooldown,
        }
    }

    /// Where Portico is known to be reached, the public URL first; each without a final slash.
    pub fn own_urls(&self) -> impl Iterator<Item = String> {
        self.config.public_url.iter().chain(&self.origin).map(WebUrl::base)
    }

    pub fn oauth(&self) -> Option<OAuth> {
        let oauth = self.config.access.oauth.as_ref()?;
        let settings = OAuthSettings {
            issuer: oauth.issuer.clone(),
            audiences: oauth.audience.clone(),
            own_urls: self.own_urls().collect(),
            jwks_url: oauth.jwks_url.as_ref().map(WebUrl::to_url),
            required: oauth.required,
        };
        Some(OAuth::new(settings, portico_verticals::http_client()))
    }

    /// `None` while no secret is set.
    pub fn tokens(&self) -> Option<Tokens> {
        let configured = self.config.access.secret.as_ref().map(|secret| secret.expose().trim());
        let secret = configured.filter(|secret| !secret.is_empty());
        secret.or_else(|| self.environment.get(SECRET)).map(Tokens::new)
    }

    pub fn access_control(&self) -> AccessControl {
        let tokens = self.tokens();
        let is_local = match self.place {
            // Nobody could sign in, and nothing is stored that would need it.
            Place::SamLocal => tokens.is_none() && self.store.is_none(),
            _ => self.listens_on_loopback() && !self.invites_strangers(),
        };
        let exposure = if is_local { Exposure::Local } else { Exposure::Exposed };
        let list = StoredTokens::new(self.ledger.reader(), self.config.catalog_ttl);
        AccessControl::new(tokens, Arc::new(list), self.config.access.dashboards, exposure)
    }

    /// Through a tunnel, which arrives on loopback, or from any page in the user's browser.
    fn invites_strangers(&self) -> bool {
        let access = &self.config.access;
        self.config.public_url.is_some()
            || !access.allowed_hosts.is_empty()
            || access.allowed_origins.iter().any(|origin| origin == "*")
    }

    fn listens_on_loopback(&self) -> bool {
        match self.place {
            Place::Loopback => true,
            // It takes requests where it serves the runtime API: by default, on every interface.
            Place::Watch => {
                let api = self.environment.get("AWS_LAMBDA_RUNTIME_API").unwrap_or_default();
                ["http://127.", "http://[::1]"].iter().any(|loopback| api.starts_with(loopback))
            }
            Place::Network | Place::SamLocal | Place::Lambda => false,
        }
    }

    pub fn perimeter(&self) -> Perimeter {
        Perimeter {
            loopback: self.listens_on_loopback(),
            public_url: self.config.public_url.as_ref().map(|url: &WebUrl| url.route("")),
            allowed_hosts: self.config.access.allowed_hosts.clone(),
            allowed_origins: self.config.access.allowed_origins.clone(),
        }
    }
}

//! What outlives a change of the settings: the catalog in memory, the records that wait for the
//! store, and the verticals' connections, processes and sessions.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use portico_config::{TlsConfig, VerticalConfig};
use portico_ledger::Catalogs;
use portico_protocol::VerticalId;
use portico_proxy::VerticalClient;
use portico_telemetry::Telemetry;
use portico_verticals::InProcess;

use crate::App;

/// Each part is built when an [`App`] first needs it.
#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) catalogs: OnceLock<Arc<Catalogs>>,
    pub(crate) telemetry: OnceLock<Arc<Telemetry>>,
    clients: Mutex<HashMap<VerticalId, VerticalClient>>,
    in_process: Mutex<HashMap<VerticalId, Arc<InProcess>>>,
}

impl Runtime {
    pub(crate) fn clients(&self) -> MutexGuard<'_, HashMap<VerticalId, VerticalClient>> {
        self.clients.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn in_process(&self) -> MutexGuard<'_, HashMap<VerticalId, Arc<InProcess>>> {
        self.in_process.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl App {
    /// Carries on from `earlier`, with this app's settings. `earlier` goes on working meanwhile, so
    /// it can stay in use if these settings cannot be set up.
    pub fn succeeding(self, earlier: &Self) -> Self {
        let mut clients = earlier.runtime.clients().clone();
        clients.retain(|id, _| {
            let both = self.config.verticals.get(id).zip(earlier.config.verticals.get(id));
            both.is_some_and(|(now, before)| {
                now.connects_like(before) && self.surrounds_like(earlier, now)
            })
        });
        let mut in_process = earlier.runtime.in_process().clone();
        in_process.retain(|id, _| clients.contains_key(id));
        let has_same_ttl = self.config.catalog_ttl == earlier.config.catalog_ttl;
        let Runtime { catalogs, telemetry, .. } = &earlier.runtime;
        let runtime = Runtime {
            catalogs: if has_same_ttl { catalogs.clone() } else { OnceLock::new() },
            telemetry: telemetry.clone(),
            clients: Mutex::new(clients),
            in_process: Mutex::new(in_process),
        };
        Self { runtime, store: earlier.store.clone(), ledger: earlier.ledger.clone(), ..self }
    }

    /// Whether all that the vertical's client is built from, besides its own table, is the same.
    fn surrounds_like(&self, earlier: &Self, vertical: &VerticalConfig) -> bool {
        let (now, before) = (&self.config, &earlier.config);
        (&now.limits, &now.public_url) == (&before.limits, &before.public_url)
            && (vertical.builtin.is_none() || self.environment == earlier.environment)
            && !vertical.tls.as_ref().is_some_and(TlsConfig::names_a_file)
    }
}

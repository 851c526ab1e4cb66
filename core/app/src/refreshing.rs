//! The refresh flow, wired.

use std::time::Duration;

use portico_ledger::{Actor, Address, Addresses, Plan, RefreshOptions, Refresher, VerticalPlan};

use crate::{App, SetupError};
use portico_config::{VerticalConfig, WebUrl};

/// `npx` and `uvx` install a server before they start it.
const FIRST_START: Duration = Duration::from_mins(1);
const RETRY_AFTER: Duration = Duration::from_secs(1);

impl App {
    pub async fn plan(&self) -> Result<Plan, SetupError> {
        let configured = self.config.verticals.iter().zip(self.clients().await?.values());
        let verticals = configured.map(|((id, vertical), vertical_client)| VerticalPlan {
            profile: self.config.profile(id, vertical),
            client: vertical_client.client.clone(),
            staging: vertical_client.staging.clone(),
            addresses: addresses(vertical),
            publish: vertical.publish.unwrap_or(self.config.publish),
            timeout: match vertical {
                VerticalConfig { command: Some(_), timeout: None, .. } => FIRST_START,
                _ => vertical_client.timeout,
            },
            notify: vertical.notify.as_ref().map(WebUrl::to_url),
        });
        Ok(Plan {
            brand: self.config.brand.clone(),
            app: self.config.app_settings(),
            verticals: verticals.collect(),
            calls: Some(self.calls()),
        })
    }

    pub async fn refresher(&self) -> Result<Refresher, SetupError> {
        self.tend_signing_keys().await;
        Ok(Refresher::new(self.plan().await?, self.ledger.clone()))
    }
}

fn addresses(
    VerticalConfig { url, command, builtin, candidate_url, .. }: &VerticalConfig,
) -> Addresses {
    let of_url = |url: &WebUrl| Address::of_url(url);
    let server = (url.as_ref().map(of_url))
        .or_else(|| command.as_ref().map(|command| Address::of_command(command.expose())))
        .or_else(|| builtin.as_deref().map(Address::of_builtin));
    Addresses { server, staging: candidate_url.as_ref().map(of_url) }
}

/// The refreshes of a process that has no refresh function beside it.
#[derive(Debug, Default)]
pub struct Schedule {
    /// Until a refresh has worked, the catalog is to start from nothing.
    fresh: bool,
    is_failing: bool,
}

impl Schedule {
    pub fn new(fresh: bool) -> Self {
        Self { fresh, is_failing: false }
    }

    /// Refreshes once. A failure that may pass is only logged: the server answers with what it has,
    /// or with a 503.
    pub async fn refresh(&mut self, app: &App) -> Result<(), SetupError> {
        match app.refresh(self.fresh).await {
            Ok(()) => *self = Self::default(),
            Err(error @ SetupError::DemoInRealCatalog) => return Err(error),
            Err(_) if self.is_failing => {}
            Err(error) => {
                tracing::warn!(%error, "the refresh failed and will be tried again");
                self.is_failing = true;
            }
        }
        Ok(())
    }

    /// Refreshes every `refresh_every`, and sooner while that fails, until it can never work.
    pub async fn keep_refreshing(&mut self, app: &App) -> SetupError {
        loop {
            let every = app.config.refresh_every;
            tokio::time::sleep(if self.is_failing { every.min(RETRY_AFTER) } else { every }).await;
            if let Err(error) = self.refresh(app).await {
                return error;
            }
        }
    }
}

impl App {
    /// A refresh that no operator asked for by name.
    pub async fn refresh(&self, fresh: bool) -> Result<(), SetupError> {
        let options = RefreshOptions { fresh, ..RefreshOptions::default() };
        let outcome = self.refresh_as(&Actor::schedule(), options).await?;
        for change in outcome.changes {
            tracing::info!(vertical = change.vertical.as_deref(), "{}", change.summary);
        }
        // Once the catalog is in memory, no outage of the store stops calls.
        let _read_again_on_demand = self.proxy().await?.catalog().await;
        self.prepare_recording().await;
        self.close_hours().await;
        Ok(())
    }

    /// Health is right without this, but reads more, so a failure is only logged.
    pub async fn close_hours(&self) {
        if let Some(store) = &self.store
            && let Err(error) = portico_telemetry::close_hours(store).await
        {
            tracing::warn!(%error, "the rollups of past hours were not summed");
        }
    }
}

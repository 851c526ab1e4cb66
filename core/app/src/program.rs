//! What a `main` brings, and the in-process verticals that a config starts from it.

use std::sync::Arc;

use portico_config::VerticalConfig;
use portico_protocol::VerticalId;
use portico_verticals::{Builtins, HealthFact, InProcess, Setup};

use crate::{App, SetupError};

/// What is compiled into one binary. No library knows of any of it.
#[derive(Clone, Default)]
pub struct Program {
    pub builtins: Builtins,
    /// The config that is used where there is no file; empty for none.
    pub config: &'static [u8],
    /// That config's `version-manifest.json`; empty for none.
    pub manifest: &'static [u8],
}

impl Program {
    pub fn with_files(config: &'static [u8], manifest: &'static [u8]) -> Self {
        Self { config, manifest, ..Self::default() }
    }
}

impl App {
    pub fn with_program(self, program: &Program) -> Self {
        Self { program: program.clone(), ..self }
    }

    /// The vertical's own server, started on first use; `None` unless it is a `builtin`.
    pub fn in_process(&self, id: &VerticalId) -> Result<Option<Arc<InProcess>>, SetupError> {
        let Some(VerticalConfig { builtin: Some(name), settings, .. }) =
            self.config.verticals.get(id)
        else {
            return Ok(None);
        };
        let mut started = self.runtime.in_process();
        if !started.contains_key(id) {
            let variable = |name: &str| self.environment.get(name).map(String::from);
            let server =
                self.program.builtins.start(name, &Setup::new(settings.expose(), &variable));
            let server = server.map_err(|error| SetupError::Vertical {
                id: id.clone(),
                problem: error.to_string(),
            })?;
            started.insert(id.clone(), Arc::new(server));
        }
        Ok(started.get(id).cloned())
    }

    /// What the in-process verticals add to `/health`.
    pub fn health_facts(&self) -> Vec<HealthFact> {
        let servers = self.config.verticals.keys().filter_map(|id| self.in_process(id).ok()?);
        servers.flat_map(|server| server.health.clone()).collect()
    }
}

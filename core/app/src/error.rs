use std::{io, path::PathBuf};

use portico_protocol::VerticalId;

use portico_config::ConfigError;

/// Why a config cannot be put to work.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Dotenv(#[from] portico_config::DotenvError),
    #[error(transparent)]
    Refresh(#[from] portico_ledger::Error),
    #[error(
        "there is no portico.toml here, and the demo would enter a catalog that a config published; \
         name that config with --config, or give the demo a folder of its own with --data"
    )]
    DemoInRealCatalog,
    #[error("the vertical `{id}` cannot be set up: {problem}")]
    Vertical { id: VerticalId, problem: String },
    #[error("cannot change the signing keys: {0}")]
    SigningKeys(String),
    #[error("cannot use the secret {id}: {problem}")]
    Secret { id: String, problem: String },
    #[error("cannot keep the signing secret in {}: {cause}", path.display())]
    KeptSecret { path: PathBuf, cause: io::Error },
}

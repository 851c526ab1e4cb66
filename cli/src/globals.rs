//! The flags that every command takes, and the config and store that they name.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, bail};
use arc_swap::ArcSwapOption;
use portico_app::{App, Place, kept_secret};
use portico_config::{Config, ConfigSource, Environment, WebUrl};
use portico_embedded::{DATA_FOLDER, Embedded, prepare_folder};
use portico_ledger::shell_word;
use portico_store::Store;

use crate::{Portico, output::Format, remote::Remote, stack::Stack};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Globals {
    /// The config [env: PORTICO_CONFIG] [default: ./portico.toml, else the demo]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// How results are printed; `sarif` and `github` are for `check` and `plan`
    #[arg(long, global = true, value_enum, default_value_t)]
    pub(crate) format: Format,

    /// Use the embedded store in this folder [env: PORTICO_DATA] [default: .portico]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Use a local DynamoDB endpoint, such as `portico store` [env: PORTICO_STORE]
    #[arg(long, global = true, value_name = "URL")]
    store: Option<WebUrl>,

    /// Use a deployed stack, with your AWS credentials
    #[arg(long, global = true, value_name = "NAME")]
    stack: Option<String>,

    /// Use a running Portico, with the token in PORTICO_TOKEN
    #[arg(long, global = true, value_name = "URL")]
    remote: Option<WebUrl>,

    /// What this binary has compiled in.
    #[arg(skip)]
    pub(crate) portico: Portico,

    /// The embedded store, which runs from its first use until the command ends.
    #[arg(skip)]
    embedded: ArcSwapOption<Embedded>,

    #[arg(skip)]
    environment: Environment,
}

/// Where a command finds releases and recorded calls.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Data(PathBuf),
    Store(WebUrl),
    Stack(String),
    Remote(WebUrl),
}

impl Globals {
    pub(crate) fn load_environment(&mut self) -> anyhow::Result<()> {
        self.environment = self.read_environment()?;
        Ok(())
    }

    /// The process's variables and those of `.env`, as they are now.
    pub(crate) fn read_environment(&self) -> anyhow::Result<Environment> {
        Ok(Environment::local(self.config.as_deref())?)
    }

    /// The process's variables and those of `.env`, as they were when the command began.
    pub(crate) fn environment(&self) -> &Environment {
        &self.environment
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.environment.get(name).map(String::from)
    }

    /// The config file that the user named, if they did.
    pub(crate) fn config_path(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| self.variable("PORTICO_CONFIG").map(PathBuf::from))
    }

    pub(crate) fn config_source(&self) -> anyhow::Result<ConfigSource> {
        let demo = self.portico.demo.as_ref().map(|demo| demo.config);
        Ok(ConfigSource::find(self.config_path().as_deref(), demo)?)
    }

    /// For what goes to a stack, where the demo must not stand in for a missing file.
    pub(crate) fn config_file(&self) -> anyhow::Result<ConfigSource> {
        Ok(ConfigSource::find(self.config_path().as_deref(), None)?)
    }

    pub(crate) fn config(&self) -> anyhow::Result<Config> {
        Ok(self.config_source()?.parse(&self.environment)?)
    }

    /// The target that the user named, or else the embedded store in `.portico`.
    pub(crate) fn target(&self) -> anyhow::Result<Target> {
        Ok(self.named_target()?.unwrap_or_else(|| Target::Data(DATA_FOLDER.into())))
    }

    /// The data folder when no flag names one.
    pub(crate) fn default_data(&self) -> PathBuf {
        self.variable("PORTICO_DATA").unwrap_or(DATA_FOLDER.into()).into()
    }

    /// The flags with which a command, in any folder, reaches this store and this config.
    pub(crate) fn as_flags(&self, config: Option<PathBuf>) -> anyhow::Result<String> {
        let path = |path| anyhow::Ok(shell_word(&std::path::absolute(path)?.to_string_lossy()));
        let target = match self.target()? {
            Target::Data(folder) => format!("--data {}", path(folder)?),
            Target::Store(url) => {
                format!("--store {}", shell_word(&url.origin().ascii_serialization()))
            }
            Target::Remote(url) => format!("--remote {}", shell_word(url.route("").as_str())),
            Target::Stack(name) => return Ok(format!("--stack {}", shell_word(&name))),
        };
        let config = config.map(path).transpose()?;
        Ok(target + &config.map(|path| format!(" --config {path}")).unwrap_or_default())
    }

    /// A flag wins over the environment.
    pub(crate) fn named_target(&self) -> anyhow::Result<Option<Target>> {
        // Checked here since clap misses conflicts across the two sides of a subcommand.
        let mut flags = [
            self.data.clone().map(Target::Data),
            self.store.clone().map(Target::Store),
            self.stack.clone().map(Target::Stack),
            self.remote.clone().map(Target::Remote),
        ]
        .into_iter()
        .flatten();
        match (flags.next(), flags.next(), self.variable("PORTICO_STORE")) {
            (_, Some(_), _) => {
                bail!("give only one of --data, --store, --stack and --remote")
            }
            (Some(target), ..) => Ok(Some(target)),
            (None, _, Some(url)) => {
                let url = url.parse().map_err(anyhow::Error::msg).context("PORTICO_STORE")?;
                Ok(Some(Target::Store(url)))
            }
            (None, _, None) => {
                Ok(self.variable("PORTICO_DATA").map(|dir| Target::Data(dir.into())))
            }
        }
    }

    /// The target's tables, for commands that need no config.
    pub(crate) async fn store(&self) -> anyhow::Result<Store> {
        match self.target()? {
            Target::Data(folder) => self.embedded_store(&folder),
            Target::Store(url) => Ok(Store::local(url.as_str().trim_end_matches('/'))),
            Target::Stack(name) => Ok(Stack(&name).describe().await?.store().await),
            Target::Remote(_) => bail!("this needs the store itself: use --stack, not --remote"),
        }
    }

    pub(crate) fn embedded_store(&self, folder: &Path) -> anyhow::Result<Store> {
        let embedded = match self.embedded() {
            Some(running) => running,
            None => Arc::new(Embedded::open(folder)?),
        };
        self.embedded.store(Some(embedded.clone()));
        Ok(Store::embedded(&embedded.url()))
    }

    /// The embedded store, if it is running.
    pub(crate) fn embedded(&self) -> Option<Arc<Embedded>> {
        self.embedded.load_full()
    }

    /// Ends if the embedded store's file goes away, and closes the store. A server that went on
    /// with it would miss each later suspension, and write its records to nowhere.
    pub(crate) async fn store_lost(&self) -> anyhow::Error {
        let Some(embedded) = self.embedded() else { return std::future::pending().await };
        let lost = embedded.lost().await;
        self.embedded.store(None);
        lost.into()
    }

    /// The default data folder, if there is one: beside the config, or else here. What is
    /// suspended there holds also for the commands that need no store.
    pub(crate) fn data_in_use(&self) -> Option<PathBuf> {
        let beside = self.config_path().map(|config| config.with_file_name(DATA_FOLDER));
        beside.into_iter().chain([DATA_FOLDER.into()]).find(|folder| folder.is_dir())
    }

    /// The config, wired to the target's store. A stack brings its own config and secret.
    pub(crate) async fn app(&self) -> anyhow::Result<App> {
        if let Target::Stack(name) = self.target()? {
            let deployment = Stack(&name).describe().await?;
            let environment = deployment.environment(Environment::default()).await?;
            return Ok(deployment.app(environment).await?.with_program(&self.portico.program));
        }
        self.app_on(Some(self.store().await?))
    }

    /// The config with no store: its catalog lives in memory.
    pub(crate) fn app_in_memory(&self) -> anyhow::Result<App> {
        self.app_on(None)
    }

    pub(crate) fn app_on(&self, store: Option<Store>) -> anyhow::Result<App> {
        let app = App::new(self.config()?, self.environment.clone(), Place::Loopback, store);
        Ok(app.with_program(&self.portico.program))
    }

    /// Gives a local app that has no signing secret the one that is kept with its data.
    pub(crate) fn ensure_secret(&self, app: &mut App) -> anyhow::Result<()> {
        if app.tokens().is_some() {
            return Ok(());
        }
        let folder = match self.target()? {
            Target::Data(folder) => folder,
            Target::Store(_) => self.default_data(),
            target => bail!("{target} has no PORTICO_SECRET in its secret; add one"),
        };
        prepare_folder(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        app.config.access.secret = Some(kept_secret(&folder)?);
        Ok(())
    }

    /// A client of the Portico at `url`, with the user's token.
    pub(crate) fn remote(&self, url: WebUrl) -> Remote {
        Remote::new(url, self.variable("PORTICO_TOKEN"))
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Data(folder) => write!(f, "the embedded store in {}", folder.display()),
            Self::Store(url) => write!(f, "the store at {}", url.origin().ascii_serialization()),
            Self::Stack(name) => write!(f, "the stack {name}"),
            Self::Remote(url) => write!(f, "the Portico at {}", url.origin().ascii_serialization()),
        }
    }
}

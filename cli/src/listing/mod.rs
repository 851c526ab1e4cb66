//! Reads what a server offers from wherever a TARGET names: the one loader of `check`, `diff` and
//! `replay`.

mod published;
mod saved;

use std::{fmt, io::Read, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, anyhow, bail};
use portico_config::{WebUrl, decode_text, parse_duration};
use portico_conformance::{Enricher, Rulebook, Subject};
use portico_ledger::ReleaseQuery;
use portico_protocol::{Namespace, Offer, Vertical};
use portico_verticals::{ChildSettings, ChildVertical, HttpSettings, HttpVertical, probe};
use reqwest::header::{HeaderName, HeaderValue};
pub(crate) use saved::{SavedList, child, range_in};
use tokio::time::Instant;

use crate::{globals::Globals, output};

/// The flags of a command that takes a TARGET.
#[derive(clap::Args)]
pub(crate) struct ServerArgs {
    /// A header for a server at a URL; may be repeated
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE")]
    pub(crate) headers: Vec<String>,

    /// How long a server may take to start and list everything
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_duration)]
    pub(crate) timeout: Duration,

    /// A stdio server to start, in place of the last TARGET
    #[arg(last = true, value_name = "COMMAND")]
    pub(crate) command: Vec<String>,
}

impl ServerArgs {
    /// The TARGETs as they were typed, then the command if there is one.
    pub(crate) fn sources(
        &self,
        typed: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> anyhow::Result<Vec<Source>> {
        let command = self.command.split_first();
        let command = command.map(|(program, args)| Source::Command(program.clone(), args.into()));
        typed.into_iter().map(|text| Source::parse(text.as_ref())).chain(command.map(Ok)).collect()
    }
}

/// Splits `Name: value`, without ever showing the value.
pub(crate) fn split_header(header: &str) -> anyhow::Result<(&str, &str)> {
    let (name, value) = header.split_once(':').context("write a header as \"Name: value\"")?;
    Ok((name.trim(), value.trim()))
}

pub(crate) enum Source {
    File(PathBuf),
    Stdin,
    Url(WebUrl),
    /// `V@published`, `V@ID` or `ID`.
    Release(ReleaseQuery),
    Command(String, Vec<String>),
}

/// What a source offers.
pub(crate) struct Listing {
    pub(crate) offer: Offer,
    /// The text that it was read from, if it was.
    pub(crate) saved: Option<SavedList>,
    /// Its prefix, if it is a published release. Its names are then public ones, with no brand.
    pub(crate) published_under: Option<Namespace>,
    /// All of a release. `offer` then has only its tools.
    pub(crate) release: Option<Offer>,
}

impl Source {
    fn parse(text: &str) -> anyhow::Result<Self> {
        let path = PathBuf::from(text);
        let host = text.split('/').next().and_then(|first| first.rsplit_once(':'));
        Ok(match published::query(text) {
            _ if text == "-" => Self::Stdin,
            _ if path.exists() => Self::File(path),
            Some(query) => Self::Release(query),
            None if text.contains("://") => Self::Url(text.parse().map_err(anyhow::Error::msg)?),
            None if host.is_some_and(|(_, port)| port.parse::<u16>().is_ok()) => {
                bail!("there is no file {text}; for a server, write http://{text}")
            }
            None => bail!(
                "there is no file {text}; give a saved tools/list, a URL, VERTICAL@published, a \
                 release id, or a command after `--`"
            ),
        })
    }

    /// A client of the server; an error for a source that is none.
    pub(crate) fn connect(&self, args: &ServerArgs) -> anyhow::Result<Arc<dyn Vertical>> {
        match self {
            Self::Url(url) => {
                let mut settings = HttpSettings::new(url.to_url());
                for header in &args.headers {
                    let (name, value) = split_header(header)?;
                    let invalid = || format!("the header {name:?} is not valid");
                    let mut value = HeaderValue::try_from(value).with_context(invalid)?;
                    value.set_sensitive(true);
                    settings
                        .headers
                        .append(HeaderName::try_from(name).with_context(invalid)?, value);
                }
                Ok(Arc::new(HttpVertical::new(settings)?))
            }
            Self::Command(program, arguments) => {
                let mut settings = ChildSettings::new(program, arguments.clone());
                // Typed in a shell, a command is expected to see that shell's variables.
                let variables = std::env::vars_os();
                settings.env = variables
                    .filter_map(|(name, value)| {
                        name.into_string().ok().zip(value.into_string().ok())
                    })
                    .filter(|(name, _)| !name.starts_with("PORTICO_"))
                    .collect();
                Ok(Arc::new(ChildVertical::new(settings)))
            }
            _ => bail!("{self} is no running server; give a URL, or a command after `--`"),
        }
    }

    pub(crate) async fn load(
        &self,
        args: &ServerArgs,
        globals: &Globals,
    ) -> anyhow::Result<Listing> {
        let unreadable = || format!("cannot read {self}");
        let bytes = match self {
            Self::Release(query) => return published::load(query, globals).await,
            Self::Url(_) | Self::Command(..) => {
                let (server, deadline) = (self.connect(args)?, Instant::now() + args.timeout);
                let offer = probe(&*server, deadline).await;
                server.tidy(deadline).await;
                let offer = offer.map_err(|error| anyhow!("{self} {error}"))?;
                return Ok(Listing { offer, saved: None, published_under: None, release: None });
            }
            Self::File(path) => std::fs::read(path).with_context(unreadable)?,
            Self::Stdin => {
                let mut bytes = Vec::new();
                std::io::stdin().read_to_end(&mut bytes).with_context(unreadable)?;
                bytes
            }
        };
        let text = decode_text(&bytes).with_context(unreadable)?;
        let (offer, saved) = SavedList::parse(self.to_string(), text)?;
        if saved.is_partial {
            output::note(format!("{self} ends with a nextCursor, so the server has more tools."));
        }
        Ok(Listing { offer, saved: Some(saved), published_under: None, release: None })
    }
}

/// Only a URL's origin is shown, since its path or query may hold a key.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("stdin"),
            Self::Url(url) => f.write_str(&url.origin().ascii_serialization()),
            Self::Release(ReleaseQuery { vertical, release }) => {
                let of = vertical.as_ref().map(|name| format!("{name}@")).unwrap_or_default();
                write!(f, "{of}{}", release.as_deref().unwrap_or("published"))
            }
            Self::Command(program, _) => f.write_str(program),
        }
    }
}

impl Listing {
    /// Readies a team's own tools for a comparison: without what hosts never see and, if `other`
    /// alone is a release, with the names and links that they would have there.
    pub(crate) fn align_with(&mut self, other: &Self) {
        self.offer.tools =
            self.offer.tools.iter().map(portico_releases::without_private_parts).collect();
        let (None, Some(namespace)) = (&self.published_under, &other.published_under) else {
            return;
        };
        let (vertical, rulebook) = (&namespace.prefix().into(), &Rulebook::default());
        let subject = Subject { vertical, namespace, offer: &self.offer, rulebook, url: None };
        let enricher = Enricher::new(subject, None);
        self.offer.tools =
            self.offer.tools.iter().map(|tool| enricher.tool(tool, &[], None)).collect();
    }
}

//! A hold on all that hosts see.

use jiff::Timestamp;
use portico_releases::AppSettings;
use serde::{Deserialize, Serialize};

use super::Head;

/// A freeze as it is shown. What waits in the verticals is marked among their held changes.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Freeze {
    pub who: String,
    pub why: Option<String>,
    pub since: Timestamp,
    /// The config keys of the whole app whose new values wait.
    pub settings: Vec<String>,
}

/// A freeze as it is stored.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Frozen {
    pub(crate) who: String,
    pub(crate) why: Option<String>,
    pub(crate) since: Timestamp,
    /// What the last refresh would have published.
    pub(crate) app: Option<AppSettings>,
}

impl Head {
    /// Publishes the config's settings, or keeps them for the end of a freeze.
    pub(crate) fn offer_app(&mut self, app: &AppSettings) {
        let Some(freeze) = &mut self.freeze else { return self.app = Some(app.clone()) };
        freeze.app = Some(app.clone());
        // Of a catalog in format 1, hosts were shown the config's domain and nothing else of it.
        let widget_domain = app.widget_domain.clone();
        self.app.get_or_insert(AppSettings { widget_domain, ..AppSettings::default() });
    }

    pub(crate) fn shown_freeze(&self) -> Option<Freeze> {
        let Frozen { who, why, since, app } = self.freeze.clone()?;
        let settings = app.zip(self.app.as_ref()).map(|(waiting, app)| waiting.changed_keys(app));
        Some(Freeze { who, why, since, settings: settings.unwrap_or_default() })
    }
}

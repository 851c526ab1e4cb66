//! `/widgets/preview/<name>`: a widget with made-up data, in a host that calls no tools.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use portico_config::{Config, SampleConfig};
use portico_protocol::{Object, Tool, VerticalId};
use portico_releases::{Catalog, Contract, Widget};
use portico_web::{PageError, Params, Tab, Visit, format};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Dashboard, Shared, scope::Scope};

/// A made-up call of a tool, from the config.
pub(crate) struct Sample {
    name: String,
    vertical: VerticalId,
    call: SampleConfig,
}

impl Sample {
    pub(crate) fn all(config: &Config) -> Vec<Self> {
        let samples = config.verticals.iter().flat_map(|(id, vertical)| {
            vertical.samples.iter().map(|(name, call)| Self {
                name: name.clone(),
                vertical: id.clone(),
                call: call.clone(),
            })
        });
        samples.collect()
    }
}

/// All that preview.js needs to show one widget.
#[derive(Serialize)]
pub(crate) struct Preview<'a> {
    pub(crate) name: String,
    pub(crate) vertical: &'a VerticalId,
    pub(crate) uri: &'a str,
    src: String,
    tool: Option<&'a Tool>,
    input: Object,
    result: Value,
}

impl<'a> Preview<'a> {
    /// One for each sample, and one for each widget that has none. Names do not depend on who asks.
    pub(crate) fn all(dashboard: &'a Dashboard, catalog: &'a Catalog) -> Vec<Self> {
        let releases = || catalog.verticals.iter().map(|served| &*served.contract);
        let mut previews = Vec::new();
        for sample in &dashboard.samples {
            let release = releases().find(|release| release.vertical == sample.vertical);
            previews.extend(release.and_then(|release| Self::of_sample(release, sample)));
        }
        for release in releases() {
            for widget in &release.widgets {
                if previews.iter().all(|preview| preview.uri != widget.uri) {
                    let name = free_name(release, widget, &previews);
                    previews.push(Self::bare(name, release, &widget.uri));
                }
            }
        }
        previews
    }

    fn bare(name: String, release: &'a Contract, uri: &'a str) -> Self {
        let mut tools = release.tools.iter().map(|tool| &tool.definition);
        Self {
            name,
            vertical: &release.vertical,
            uri,
            src: format!("/widgets/frame?uri={}", format::url_part(uri)),
            tool: tools.find(|tool| tool.widget_uris().contains(&uri)),
            input: Object::new(),
            result: json!({"content": []}),
        }
    }

    fn of_sample(release: &'a Contract, sample: &Sample) -> Option<Self> {
        let tool = &release.tools.iter().find(|tool| tool.source == sample.call.tool)?.definition;
        let mut preview = Self::bare(sample.name.clone(), release, tool.widget_uris().first()?);
        preview.tool = Some(tool);
        preview.input = sample.call.arguments.clone();
        if let Some(output) = &sample.call.output {
            let text = json!({"type": "text", "text": json!(output).to_string()});
            preview.result = json!({"content": [text], "structuredContent": output});
        }
        Some(preview)
    }

    pub(crate) fn output(&self) -> Option<&Value> {
        self.result.get("structuredContent")
    }

    pub(crate) fn to_json(&self) -> String {
        json!(self).to_string()
    }
}

/// The widget's file name; if that is taken, with its vertical before it; failing that, its URI.
fn free_name(release: &Contract, widget: &Widget, taken: &[Preview<'_>]) -> String {
    let file = widget.short_name();
    let names = [file.to_owned(), format!("{}-{file}", release.vertical)];
    let is_free = |name: &String| !name.is_empty() && taken.iter().all(|other| other.name != *name);
    names.into_iter().find(is_free).unwrap_or_else(|| widget.uri.clone())
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    name: Option<Path<String>>,
) -> Result<Response, PageError> {
    let scope = Scope::of(&dashboard, &visit, None).await?;
    let (previews, others): (Vec<_>, Vec<_>) = Preview::all(&dashboard, &scope.catalog)
        .into_iter()
        .partition(|preview| visit.access().covers(preview.vertical));
    let shown = match name.as_deref() {
        None if visit.wants_json() => return Ok(Json(json!({"widgets": previews})).into_response()),
        None => previews.first(),
        Some(name) => {
            let named = previews.iter().chain(&others).find(|preview| preview.name == *name);
            let named = named.ok_or_else(|| unknown(name, &previews))?;
            visit.require(named.vertical)?;
            Some(named)
        }
    };
    if visit.wants_json() {
        return Ok(Json(shown).into_response());
    }
    let body = Body { previews: &previews, shown };
    visit.page(Tab::Widgets, "Widgets").script("preview.js").render(&body)
}

fn unknown(name: &str, previews: &[Preview<'_>]) -> PageError {
    let known: Vec<_> = previews.iter().map(|preview| preview.name.as_str()).collect();
    PageError::not_found(format!(
        "There is no widget \"{name}\". Published widgets: {}.",
        if known.is_empty() { "none yet".into() } else { known.join(", ") }
    ))
}

#[derive(Template)]
#[template(path = "preview.html")]
struct Body<'a> {
    previews: &'a [Preview<'a>],
    shown: Option<&'a Preview<'a>>,
}

#[derive(Deserialize)]
pub(crate) struct Frame {
    uri: String,
}

pub(crate) async fn frame(
    State(dashboard): Shared,
    visit: Visit,
    Params(frame): Params<Frame>,
) -> Response {
    dashboard.widgets.document(&visit, &frame.uri).await.unwrap_or_else(PageError::in_frame)
}

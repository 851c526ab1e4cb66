//! `/widgets/preview/<vertical>/<name>`: a widget with made-up data, in a host that calls no tools.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use portico_config::SampleConfig;
use portico_protocol::{Object, Tool, VerticalId};
use portico_releases::{ItemKind, ServedVertical, Widget};
use portico_web::{PageError, Paged, Params, Query, Tab, Visit, format};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Dashboard, Shared, scope::Scope};

const WIDGETS_A_PAGE: usize = 24;

/// All that preview.js needs to show one widget.
#[derive(Serialize)]
pub(crate) struct Preview<'a> {
    name: &'a str,
    vertical: &'a VerticalId,
    uri: &'a str,
    src: String,
    tool: Option<&'a Tool>,
    input: Object,
    result: Value,
}

impl<'a> Preview<'a> {
    /// One for each sample, and one for each widget that has none.
    pub(crate) fn all(dashboard: &'a Dashboard, scope: &'a Scope) -> Vec<Self> {
        scope.all_served().flat_map(|served| Self::of_vertical(dashboard, served)).collect()
    }

    fn of_vertical(dashboard: &'a Dashboard, served: &'a ServedVertical) -> Vec<Self> {
        let samples = dashboard.samples_of(served.id());
        let mut previews: Vec<_> =
            samples.filter_map(|(name, it)| Self::of_sample(served, name, it)).collect();
        for widget in Self::widgets(served) {
            if previews.iter().all(|preview| preview.uri != widget.uri) {
                let is_free =
                    |name: &&str| !name.is_empty() && previews.iter().all(|it| it.name != *name);
                let name = Some(widget.short_name()).filter(is_free).unwrap_or(&widget.uri);
                previews.push(Self::bare(name, served, &widget.uri));
            }
        }
        previews
    }

    /// Those that are not retired.
    pub(crate) fn widgets(served: &ServedVertical) -> impl Iterator<Item = &Widget> {
        served.contract.widgets.iter().filter(|it| served.serves(ItemKind::Resource, &it.uri))
    }

    fn bare(name: &'a str, served: &'a ServedVertical, uri: &'a str) -> Self {
        let mut tools = served.tools().map(|tool| &tool.definition);
        Self {
            name,
            vertical: served.id(),
            uri,
            src: format!("/widgets/frame?uri={}", format::url_part(uri)),
            tool: tools.find(|tool| tool.widget_uris().contains(&uri)),
            input: Object::new(),
            result: json!({"content": []}),
        }
    }

    /// A sample may give the team's name for its tool, or the public one.
    fn of_sample(served: &'a ServedVertical, name: &'a str, sample: &SampleConfig) -> Option<Self> {
        let by_own_name = served.tools().find(|tool| tool.source == sample.tool);
        let tool = &by_own_name
            .or_else(|| served.tools().find(|it| it.name() == &*sample.tool))?
            .definition;
        let mut preview = Self::bare(name, served, tool.widget_uris().first()?);
        preview.tool = Some(tool);
        preview.input = sample.arguments.clone();
        if let Some(output) = &sample.output {
            let text = json!({"type": "text", "text": json!(output).to_string()});
            preview.result = json!({"content": [text], "structuredContent": output});
        }
        Some(preview)
    }

    /// It holds the vertical, so it never comes to mean another team's widget.
    fn address(&self) -> String {
        format!(
            "/widgets/preview/{}/{}",
            format::url_part(self.vertical),
            format::url_part(self.name)
        )
    }

    pub(crate) fn output(&self) -> Option<&Value> {
        self.result.get("structuredContent")
    }

    pub(crate) fn to_json(&self) -> String {
        json!(self).to_string()
    }
}

#[derive(Template)]
#[template(path = "preview.html")]
struct Body<'a> {
    query: &'a Query,
    previews: Paged<&'a Preview<'a>>,
    shown: Option<&'a Preview<'a>>,
    /// The samples that have no widget to show: the vertical, the name and the tool of each.
    unused: Vec<(&'a VerticalId, &'a str, &'a str)>,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    path: Option<Path<String>>,
) -> Result<Response, PageError> {
    let (scope, query) = (Scope::of(&dashboard, &visit).await?, visit.query());
    let all = Preview::all(&dashboard, &scope);
    let found: Vec<_> = all.iter().filter(|it| query.finds([it.name, it.vertical])).collect();
    let shown = match path.as_deref().map(|path| path.trim_end_matches('/')) {
        None if visit.wants_json() => return Ok(Json(json!({"widgets": found})).into_response()),
        None => found.first().copied(),
        Some(path) => {
            let named = named(&all, &visit, path)?;
            if visit.wants_json() {
                return Ok(Json(named).into_response());
            }
            Some(named)
        }
    };
    let mut unused = Vec::new();
    for served in scope.all_served().filter(|served| !served.is_retired()) {
        let samples = dashboard.samples_of(served.id());
        let samples = samples.filter(|(name, it)| Preview::of_sample(served, name, it).is_none());
        unused.extend(samples.map(|(name, it)| (served.id(), name, &*it.tool)));
    }
    let previews = Paged::of(found, WIDGETS_A_PAGE, query, "page");
    visit.page(Tab::Widgets, "Widgets").script("preview.js").render(&Body {
        query,
        previews,
        shown,
        unused,
    })
}

/// By `VERTICAL/NAME`, or by a name that only one of the visitor's verticals has.
fn named<'a>(
    all: &'a [Preview<'a>],
    visit: &Visit,
    path: &str,
) -> Result<&'a Preview<'a>, PageError> {
    let (vertical, name) = path.split_once('/').map_or((None, path), |(it, name)| (Some(it), name));
    vertical.map(|vertical| visit.require(vertical)).transpose()?;
    let is_meant =
        |it: &&Preview<'_>| it.name == name && vertical.is_none_or(|only| **it.vertical == *only);
    let (problem, choices) = match all.iter().filter(is_meant).collect::<Vec<_>>() {
        meant if meant.len() == 1 => return Ok(meant[0]),
        meant if meant.is_empty() => ("There is no widget", all.iter().collect()),
        meant => ("Several verticals have a widget", meant),
    };
    let choices: Vec<_> = choices.iter().take(WIDGETS_A_PAGE).map(|it| it.address()).collect();
    let choices = if choices.is_empty() {
        "None is published yet".into()
    } else {
        format!("Try {}", choices.join(", "))
    };
    Err(PageError::not_found(format!("{problem} \"{path}\". {choices}.")))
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

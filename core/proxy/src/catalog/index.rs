//! The routing tables: from a public name to a vertical and its own name for the thing.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use once_cell::sync::{Lazy, OnceCell};
use portico_protocol::{Fault, PublicName, Schema, VerticalId};
use portico_releases::{
    Alias, Catalog, ItemKind, Published, PublishedTool, Release, ReleaseId, ToolControls,
    VerticalControls, Widget,
};

use super::lists::ListCache;

static NO_VERTICAL_CONTROLS: Lazy<VerticalControls> = Lazy::new(Default::default);
static NO_TOOL_CONTROLS: Lazy<ToolControls> = Lazy::new(Default::default);

/// One vertical's part of a catalog.
#[derive(Clone, Copy)]
pub(crate) struct ServedVertical<'a> {
    pub id: &'a ReleaseId,
    pub release: &'a Release,
    pub controls: &'a VerticalControls,
}

impl<'a> ServedVertical<'a> {
    fn of(catalog: &'a Catalog, (id, release): &'a (ReleaseId, Arc<Release>)) -> Self {
        let controls = catalog.controls.get(&release.vertical).unwrap_or(&NO_VERTICAL_CONTROLS);
        Self { id, release, controls }
    }

    pub(crate) fn controls_of(&self, kind: ItemKind, name: &str) -> &'a ToolControls {
        self.controls.of(kind, name).unwrap_or(&NO_TOOL_CONTROLS)
    }

    pub(crate) fn tools(self) -> impl Iterator<Item = &'a PublishedTool> {
        self.release
            .tools
            .iter()
            .filter(move |tool| self.controls.serves(ItemKind::Tool, tool.name()))
    }

    pub(crate) fn prompts(self) -> impl Iterator<Item = &'a Published> {
        self.release
            .prompts
            .iter()
            .filter(move |it| self.controls.serves(ItemKind::Prompt, field(it, "name")))
    }

    pub(crate) fn resources(self) -> impl Iterator<Item = &'a Published> {
        let all = self.release.resources.iter();
        all.filter(move |it| self.controls.serves(ItemKind::Resource, field(it, "uri")))
    }

    pub(crate) fn templates(self) -> impl Iterator<Item = &'a Published> {
        let all = self.release.resource_templates.iter();
        all.filter(move |it| {
            self.controls.serves(ItemKind::ResourceTemplate, field(it, "uriTemplate"))
        })
    }
}

/// Where a call to a public name goes.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub served: ServedVertical<'a>,
    pub tool: &'a PublishedTool,
    pub controls: &'a ToolControls,
    pub input_schema: &'a Schema,
    pub output_schema: Option<&'a Schema>,
    /// Set when the name is not the tool's own.
    pub alias: Option<&'a Alias>,
}

pub(crate) struct Index {
    pub catalog: Arc<Catalog>,
    pub(super) lists: ListCache,
    names: HashMap<PublicName, Entry>,
}

/// Positions in the catalog, and the schemas once a call has needed them.
struct Entry {
    release: usize,
    tool: usize,
    alias: Option<usize>,
    schemas: OnceCell<(Schema, Option<Schema>)>,
}

impl Index {
    pub(super) fn new(catalog: Arc<Catalog>) -> Self {
        let entry = |release, tool, alias| Entry { release, tool, alias, schemas: OnceCell::new() };
        let verticals =
            || catalog.releases.iter().map(|it| ServedVertical::of(&catalog, it)).enumerate();
        let (mut names, mut gone) = (HashMap::new(), HashSet::new());
        for (r, served) in verticals() {
            let tools = served.release.tools.iter().enumerate();
            for (t, tool) in
                tools.filter(|(_, it)| served.controls.serves(ItemKind::Tool, it.name()))
            {
                names.entry(tool.name().into()).or_insert(entry(r, t, None));
                gone.extend(
                    served.controls_of(ItemKind::Tool, tool.name()).gone.then(|| tool.name()),
                );
            }
        }
        // After all tools, so that an alias hides none but one that its server no longer has.
        for (r, served) in verticals() {
            for (a, alias) in served.release.aliases.iter().enumerate() {
                let is_served = served.controls.serves(ItemKind::Alias, &alias.name)
                    && served.controls.serves(ItemKind::Tool, &alias.target);
                let is_free = !names.contains_key(&alias.name) || gone.contains(&*alias.name);
                let target = served.release.tools.iter().position(|it| it.name() == &*alias.target);
                if let Some(t) = target.filter(|_| is_served && is_free) {
                    names.insert(alias.name.clone(), entry(r, t, Some(a)));
                }
            }
        }
        Self { catalog, lists: ListCache::default(), names }
    }

    /// The verticals in `scope` that are not retired.
    pub(crate) fn verticals<'a>(
        &'a self,
        scope: Option<&'a VerticalId>,
    ) -> impl Iterator<Item = ServedVertical<'a>> {
        let all =
            self.catalog.releases.iter().map(|release| ServedVertical::of(&self.catalog, release));
        all.filter(move |served| {
            !served.controls.retired && scope.is_none_or(|scope| *scope == served.release.vertical)
        })
    }

    /// The one vertical that all of `names` stand for; `None` if there are no names.
    pub(crate) fn resolve_scope(&self, names: &[String]) -> Result<Option<&VerticalId>, Fault> {
        let Some(first) = names.first() else { return Ok(None) };
        let scope = self.vertical_named(first);
        if names.iter().any(|name| self.vertical_named(name) != scope) {
            return Err(Fault::InvalidRequest(
                "the path, x-mcp-vertical and ?vertical= name different scopes; name one",
            ));
        }
        let valid = || self.scope_names().into_iter().map(ToString::to_string).collect();
        scope.map(Some).ok_or_else(|| Fault::UnknownScope { scope: first.clone(), valid: valid() })
    }

    /// Also verticals with nothing published yet, whose teams come to see why.
    pub(crate) fn scope_names(&self) -> Vec<&VerticalId> {
        let released = |id: &VerticalId| {
            self.catalog.releases.iter().any(|(_, release)| release.vertical == *id)
        };
        let unreleased = self.catalog.reports.keys().filter(|id| !released(id));
        self.verticals(None).map(|served| &served.release.vertical).chain(unreleased).collect()
    }

    pub(crate) fn route(&self, name: &str) -> Option<Route<'_>> {
        let entry = self.names.get(name)?;
        let served = ServedVertical::of(&self.catalog, &self.catalog.releases[entry.release]);
        let tool = &served.release.tools[entry.tool];
        let controls = served.controls_of(ItemKind::Tool, tool.name());
        let (input_schema, output_schema) = entry.schemas.get_or_init(|| {
            // Only the bypass serves a tool without an input schema.
            let input = tool.definition.input_schema().cloned().unwrap_or(true.into());
            (Schema::new(input), tool.definition.output_schema().cloned().map(Schema::new))
        });
        let alias = entry.alias.map(|alias| &served.release.aliases[alias]);
        Some(Route {
            served,
            tool,
            controls,
            input_schema,
            output_schema: output_schema.as_ref(),
            alias,
        })
    }

    /// A prompt's vertical, and its name there.
    pub(crate) fn prompt(&self, name: &str) -> Option<(ServedVertical<'_>, &str)> {
        self.verticals(None).find_map(|served| {
            let prompt = served.prompts().find(|prompt| field(prompt, "name") == name)?;
            Some((served, prompt.source.as_str()))
        })
    }

    pub(crate) fn widget<'a>(
        &'a self,
        uri: &str,
        scope: Option<&'a VerticalId>,
    ) -> Option<(ServedVertical<'a>, &'a Widget)> {
        self.verticals(scope).find_map(|served| {
            let mut widgets = served.release.widgets.iter().chain(&served.controls.former_widgets);
            Some((served, widgets.find(|widget| widget.uri == uri)?))
        })
    }

    fn vertical_named(&self, name: &str) -> Option<&VerticalId> {
        let by_alias = || self.verticals(None).find(|served| served.release.has_scope_alias(name));
        self.scope_names()
            .into_iter()
            .find(|id| id.as_str() == name)
            .or_else(|| Some(&by_alias()?.release.vertical))
    }
}

pub(super) fn field<'a>(published: &'a Published, key: &str) -> &'a str {
    published.definition[key].as_str().unwrap_or_default()
}

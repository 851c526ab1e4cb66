//! The routing tables: from a public name to a vertical and its own name for the thing.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, RwLock},
};

use bytes::Bytes;
use once_cell::sync::OnceCell;
use portico_protocol::{Access, Era, Fault, PublicName, VerticalId};
use portico_releases::{
    Alias, AppSettings, Catalog, ItemKind, Protection, PublishedTool, ServedVertical, Shapes,
    SignIn, Widget,
};

use crate::outbound::Public;

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

/// Bounded by the catalog's scopes and the kinds of token that operators have issued.
type ListCache = RwLock<HashMap<(List, Era, Option<VerticalId>, Access), Public<Bytes>>>;

/// Where a call to a public name goes.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub served: &'a ServedVertical,
    pub tool: &'a PublishedTool,
    /// Set when the name is not the tool's own.
    pub alias: Option<&'a Alias>,
    pub shapes: &'a Shapes,
    pub sign_in: &'a SignIn,
}

pub(crate) struct Index {
    pub catalog: Arc<Catalog>,
    pub lists: ListCache,
    /// The catalog's, each with its policy as tight as this instance's config makes it.
    verticals: Vec<ServedVertical>,
    names: HashMap<PublicName, Entry>,
}

/// Positions in the catalog, and what the first call of the name has worked out.
struct Entry {
    vertical: usize,
    /// In the vertical's contract; for an alias, in its current one.
    tool: usize,
    alias: Option<usize>,
    bound: OnceCell<(Shapes, SignIn)>,
}

impl Index {
    pub(super) fn new(
        catalog: Arc<Catalog>,
        protections: &HashMap<VerticalId, Protection>,
    ) -> Self {
        let mut verticals = catalog.verticals.clone();
        for served in &mut verticals {
            if let Some(protection) = protections.get(served.id()) {
                Arc::make_mut(&mut served.policy).tighten(protection);
            }
        }
        let entry = |vertical, tool, alias| Entry { vertical, tool, alias, bound: OnceCell::new() };
        let (mut names, mut gone) = (HashMap::new(), HashSet::new());
        for (v, served) in verticals.iter().enumerate() {
            for (t, tool) in
                served.contract.tools.iter().enumerate().filter(|it| served.lists(it.1))
            {
                names.entry(tool.name().into()).or_insert(entry(v, t, None));
                let link = served.bindings.tools.get(tool.name());
                gone.extend(link.filter(|link| link.gone).map(|_| tool.name()));
            }
        }
        // After all tools, so that an alias hides none but one that its server no longer has. No
        // catalog version lists aliases, so all have today's.
        for (v, served) in verticals.iter().enumerate() {
            for (a, alias) in served.current.aliases.iter().enumerate() {
                let is_free = !names.contains_key(&alias.name) || gone.contains(&*alias.name);
                let mut tools = served.current.tools.iter();
                let target = tools.position(|it| *it.name() == *alias.target && served.answers(it));
                if let Some(t) =
                    target.filter(|_| is_free && served.serves(ItemKind::Alias, &alias.name))
                {
                    names.insert(alias.name.clone(), entry(v, t, Some(a)));
                }
            }
        }
        Self { catalog, lists: ListCache::default(), verticals, names }
    }

    pub(crate) fn app(&self) -> Option<&AppSettings> {
        self.catalog.app.as_ref()
    }

    /// The verticals in `scope` that are not retired.
    pub(crate) fn verticals<'a>(
        &'a self,
        scope: Option<&'a VerticalId>,
    ) -> impl Iterator<Item = &'a ServedVertical> {
        let in_scope = move |served: &ServedVertical| scope.is_none_or(|it| it == served.id());
        self.verticals.iter().filter(move |served| !served.is_retired() && in_scope(served))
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
        let released: HashSet<_> = self.verticals.iter().map(ServedVertical::id).collect();
        let unreleased = self.catalog.reports.keys().filter(|id| !released.contains(id));
        self.verticals(None).map(ServedVertical::id).chain(unreleased).collect()
    }

    pub(crate) fn route(&self, name: &str) -> Option<Route<'_>> {
        let entry = self.names.get(name)?;
        let served = &self.verticals[entry.vertical];
        let alias = entry.alias.map(|alias| &served.current.aliases[alias]);
        let contract = if alias.is_some() { &served.current } else { &served.contract };
        let tool = &contract.tools[entry.tool];
        let (shapes, sign_in) = entry.bound.get_or_init(|| {
            let link = served.bindings.tools.get(tool.name());
            let shapes = match alias {
                Some(alias) => Shapes::new(tool, link).behind_alias(&alias.adapter),
                None => served.shapes(tool),
            };
            (shapes, served.policy.sign_in_for(Some(&tool.source)))
        });
        Some(Route { served, tool, alias, shapes, sign_in })
    }

    /// A prompt's vertical, and its name there.
    pub(crate) fn prompt(&self, name: &str) -> Option<(&ServedVertical, &str)> {
        self.verticals(None).find_map(|served| {
            let prompt = served.prompts().find(|prompt| prompt.name(ItemKind::Prompt) == name)?;
            Some((served, prompt.source.as_str()))
        })
    }

    /// Of two verticals with a widget at this URI, the one whose prefix it has.
    pub(crate) fn widget<'a>(
        &'a self,
        uri: &str,
        scope: Option<&'a VerticalId>,
    ) -> Option<(&'a ServedVertical, &'a Widget)> {
        let found = self.verticals(scope).filter_map(|served| Some((served, served.widget(uri)?)));
        found.min_by_key(|(served, _)| served.contract.namespace.decode_uri(uri).is_none())
    }

    fn vertical_named(&self, name: &str) -> Option<&VerticalId> {
        let by_alias = || self.verticals(None).find(|served| served.contract.has_scope_alias(name));
        let by_id = self.scope_names().into_iter().find(|id| id.as_str() == name);
        by_id.or_else(|| by_alias().map(ServedVertical::id))
    }
}

//! One page of a list that is in memory.

use askama::Template;

use crate::{Query, format};

/// As a template, it is the card's footer that leads to the other pages.
#[derive(Template)]
#[template(path = "paged.html")]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub total: usize,
    skipped: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl<T> Paged<T> {
    /// The page that the parameter `name` asks for; past the end, the last one. Its links lead to
    /// the element whose id is `name`, if there is one.
    pub fn of(all: impl IntoIterator<Item = T>, size: usize, query: &Query, name: &str) -> Self {
        let all: Vec<_> = all.into_iter().collect();
        let (total, pages) = (all.len(), all.len().div_ceil(size).max(1));
        let page = query.get(name).parse().unwrap_or(1).clamp(1, pages);
        let link = |page: usize| format!("{}#{name}", query.with(name, page));
        let skipped = (page - 1) * size;
        Self {
            items: all.into_iter().skip(skipped).take(size).collect(),
            total,
            skipped,
            previous: (page > 1).then(|| link(page - 1)),
            next: (page < pages).then(|| link(page + 1)),
        }
    }
}

/// A URI template, of which only the literal parts are read.
#[derive(Clone, Copy, Debug)]
pub struct UriTemplate<'a>(pub &'a str);

impl<'a> UriTemplate<'a> {
    /// Up to the first variable.
    pub fn start(self) -> &'a str {
        self.0.split('{').next().unwrap_or_default()
    }

    /// The literal part behind each variable.
    fn rest(self) -> impl Iterator<Item = &'a str> {
        self.0.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.1))
    }

    /// The length of the literal parts. Of two templates that fit a URI, the more specific wins.
    pub fn specificity(self) -> usize {
        self.start().len() + self.rest().map(str::len).sum::<usize>()
    }

    /// Whether `uri` has all the literal parts in order.
    pub fn fits(self, uri: &str) -> bool {
        let behind = |rest: &'_ str, literal| Some(rest.find(literal)? + str::len(literal));
        let Some(rest) = uri.strip_prefix(self.start()) else { return false };
        self.rest().try_fold(rest, |rest, literal| Some(&rest[behind(rest, literal)?..])).is_some()
    }

    /// Whether some URI could be meant for both.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let (start, other_start) = (self.start(), other.start());
        let end = |template: Self| template.rest().last().unwrap_or_default();
        (start.starts_with(other_start) || other_start.starts_with(start))
            && (end(self).ends_with(end(other)) || end(other).ends_with(end(self)))
    }
}

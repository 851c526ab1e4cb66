/// An entry of the navigation.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Tab {
    Overview,
    Conformance,
    Versioning,
    Calls,
    Conversations,
    Health,
    Insights,
    Widgets,
    Sandbox,
}

impl Tab {
    pub(crate) const GROUPS: [(&str, &[Self]); 3] = [
        ("Catalog", &[Self::Overview, Self::Conformance, Self::Versioning]),
        ("Traffic", &[Self::Calls, Self::Conversations, Self::Health, Self::Insights]),
        ("Try it", &[Self::Widgets, Self::Sandbox]),
    ];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Conformance => "Conformance",
            Self::Versioning => "Versioning",
            Self::Calls => "Calls",
            Self::Conversations => "Conversations",
            Self::Health => "Health",
            Self::Insights => "Insights",
            Self::Widgets => "Widgets",
            Self::Sandbox => "Sandbox",
        }
    }

    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Overview => "/dashboard",
            Self::Conformance => "/conformance",
            Self::Versioning => "/versioning",
            Self::Calls => "/logs",
            Self::Conversations => "/logs/conversations",
            Self::Health => "/logs/health",
            Self::Insights => "/logs/insights",
            Self::Widgets => "/widgets/preview",
            Self::Sandbox => "/sandbox",
        }
    }

    /// An SVG path, 16 units square.
    pub(crate) fn icon(self) -> &'static str {
        match self {
            Self::Overview => "M2 2h5v5H2zM9.5 2H14v5H9.5zM2 9.5h5V14H2zM9.5 9.5H14V14H9.5z",
            Self::Conformance => {
                "M8 1.5 13.5 3.5v4c0 3.5-2.5 6-5.5 7-3-1-5.5-3.5-5.5-7v-4zM5.7 8l1.6 1.6 3-3.2"
            }
            Self::Versioning => "M2 2h5.5L14 8.5 8.5 14 2 7.5zM5.2 5.2h.1",
            Self::Calls => "M2 3.5h.5M5.5 3.5H14M2 8h.5M5.5 8H14M2 12.5h.5M5.5 12.5H14",
            Self::Conversations => "M2 2.5h12V11H7.5l-3 3v-3H2z",
            Self::Health => "M1.5 8h3l2-5 3 10 2-5h3",
            Self::Insights => "M2 2.5h12L9.5 8.5v4l-3 1.5V8.5z",
            Self::Widgets => "M2 2.5h12v11H2zM2 6h12M6 6v7.5",
            Self::Sandbox => "M4 2.5 13 8l-9 5.5z",
        }
    }
}

//! Stylesheets and scripts, compiled into the binary.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::response::{IntoResponse, Response};
use http::header;

use crate::{PageError, Section};

/// A `.css`, `.js` or `.svg` file. All of a section's assets lie in one folder, so a script
/// imports the widget host as `./widget-host.js`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Asset {
    pub name: &'static str,
    pub text: &'static str,
}

const SHARED: &[Asset] = &[
    Asset { name: "theme.css", text: include_str!("../assets/theme.css") },
    Asset { name: "components.css", text: include_str!("../assets/components.css") },
    Asset { name: "traffic.css", text: include_str!("../assets/traffic.css") },
    Asset { name: "live.js", text: include_str!("../assets/live.js") },
    Asset { name: "poll.js", text: include_str!("../assets/poll.js") },
    Asset { name: "icon.svg", text: include_str!("../assets/icon.svg") },
    Asset { name: "widget-host.js", text: include_str!("../assets/widget-host.js") },
];

pub(crate) struct Assets {
    files: Vec<Asset>,
    /// Changes with any file, so browsers may keep them for good.
    version: String,
    pub(crate) folder: String,
}

impl Assets {
    pub(crate) fn of(section: &Section) -> Self {
        let files = [SHARED, section.assets].concat();
        let mut hasher = DefaultHasher::new();
        files.hash(&mut hasher);
        let version = format!("{:x}", hasher.finish());
        Self { folder: format!("{}/assets/{version}", section.base), files, version }
    }

    pub(crate) fn styles(&self) -> Vec<&'static str> {
        self.files.iter().map(|file| file.name).filter(|name| name.ends_with(".css")).collect()
    }

    pub(crate) fn serve(&self, version: &str, name: &str) -> Result<Response, PageError> {
        let file = self.files.iter().find(|file| file.name == name);
        let file = file.ok_or_else(|| PageError::not_found("There is no such file."))?;
        let media_type = match name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        // During a deploy, a page of one build may ask an instance of another.
        let cache = if version == self.version {
            "public, max-age=31536000, immutable"
        } else {
            "no-store"
        };
        let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, cache)];
        Ok((headers, file.text).into_response())
    }
}

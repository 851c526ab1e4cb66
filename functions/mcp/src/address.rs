//! What the URL of an MCP request says.

use http::Uri;
use percent_encoding::percent_decode_str;
use portico_releases::CatalogVersion;

use crate::http_error::{HttpError, holds_json};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Address {
    /// From the path and the query.
    pub scopes: Vec<String>,
    pub version: Option<CatalogVersion>,
    pub preview_token: Option<String>,
    pub bypass: bool,
    /// The event stream that wants the reply.
    pub stream_id: Option<String>,
}

impl Address {
    pub(crate) fn parse(uri: &Uri) -> Result<Self, HttpError> {
        let path = uri.path();
        let mut address = Self::default();
        let below_mcp: Vec<_> = path
            .split('/')
            .filter(|segment| !segment.is_empty())
            .skip_while(|segment| *segment != "mcp")
            .skip(1)
            .collect();
        let mut rest = below_mcp.as_slice();
        if let ["v", number, after @ ..] = rest {
            address.version =
                Some(CatalogVersion(number.parse().map_err(|_| HttpError::no_route(path))?));
            rest = after;
        }
        match rest {
            [] | ["messages"] => {}
            ["scope", name] if !holds_json(name) => {
                address.scopes.push(percent_decode_str(name).decode_utf8_lossy().into())
            }
            ["preview", token] if address.version.is_none() => {
                address.preview_token = Some((*token).into())
            }
            _ => return Err(HttpError::no_route(path)),
        }
        for (key, value) in url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
        {
            match &*key {
                "vertical" if !value.is_empty() => address.scopes.push(value.into()),
                "bypass-conformance" => address.bypass = matches!(&*value, "true" | "1"),
                "sessionId" => address.stream_id = Some(value.into()),
                _ => {}
            }
        }
        Ok(address)
    }

    /// What a token is asked for at `path`; `None` where MCP is not served. An issuer sees and
    /// logs this, so a preview's token is no part of it.
    pub(crate) fn resource_path(path: &str) -> Option<&str> {
        let root = ["/mcp", "/api/mcp"].into_iter().find(|root| {
            path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })?;
        let address = Self::parse(&path.parse().ok()?).ok()?;
        Some(if address.preview_token.is_some() { root } else { path })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(uri: &str) -> Option<Address> {
        Address::parse(&uri.parse().unwrap()).ok()
    }

    #[test]
    fn aliases_and_trailing_slashes_mean_the_merged_catalog() {
        for uri in [
            "/mcp",
            "/mcp/",
            "/api/mcp/",
            "/mcp/messages",
            "/mcp?bypass-conformance=false&vertical=",
        ] {
            assert_eq!(parse(uri), Some(Address::default()), "{uri}");
        }
    }

    #[test]
    fn a_version_can_be_scoped() {
        let expected = Address {
            scopes: vec!["hotel".into(), "flug".into()],
            version: Some(CatalogVersion(3)),
            ..Address::default()
        };
        assert_eq!(parse("/mcp/v/3/scope/hotel/?vertical=flug"), Some(expected));
        assert_eq!(parse("/mcp/v/1.0.0"), None);
    }
}

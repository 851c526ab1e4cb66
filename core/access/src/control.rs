use std::time::Duration;

use http::{HeaderMap, header};
use jiff::Timestamp;
use portico_protocol::{Access, VerticalId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Grant, Pass, TokenError, Tokens};

/// The cookie that the sign-in form sets; its value is the token.
pub const COOKIE: &str = "portico_token";

/// The `access.dashboards` setting.
#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Dashboards {
    /// They need one, on loopback too.
    Token,
    /// They are open to anyone who reaches them.
    Open,
}

/// Who can reach the server.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Exposure {
    /// Bound to loopback, with no public URL.
    Local,
    /// Deployed, behind a tunnel, or bound to another interface.
    Exposed,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Area {
    /// A read-only page, or its JSON.
    Page,
    Sandbox,
    /// Findings and the bypass on the MCP endpoint. Cookies do not count here.
    Endpoint,
}

/// Decides what the sender of a request may see.
#[derive(Clone)]
pub struct AccessControl {
    tokens: Option<Tokens>,
    dashboards: Dashboards,
    exposure: Exposure,
}

impl AccessControl {
    /// Without `tokens` (no secret is set), a closed door stays closed to all.
    pub fn new(tokens: Option<Tokens>, dashboards: Option<Dashboards>, exposure: Exposure) -> Self {
        let default =
            if exposure == Exposure::Local { Dashboards::Open } else { Dashboards::Token };
        Self { tokens, dashboards: dashboards.unwrap_or(default), exposure }
    }

    pub fn is_open(&self, area: Area) -> bool {
        self.dashboards == Dashboards::Open
            && (area == Area::Page || self.exposure == Exposure::Local)
    }

    /// Never gives [`Access::Public`]: that is what an error leaves.
    pub fn admit(&self, area: Area, headers: &HeaderMap) -> Result<Access, TokenError> {
        if self.is_open(area) {
            return Ok(Access::Reviewer);
        }
        match self.verify(Self::token(area, headers).ok_or(TokenError::Missing)?)?.grant {
            Grant::Reviewer => Ok(Access::Reviewer),
            Grant::Team { verticals } => Ok(Access::Team(verticals)),
            Grant::Preview { .. } => Err(TokenError::WrongPurpose),
        }
    }

    /// The vertical whose candidate the token in a preview URL opens.
    pub fn admit_preview(&self, token: &str) -> Result<VerticalId, TokenError> {
        match self.verify(token)?.grant {
            Grant::Preview { vertical } => Ok(vertical),
            Grant::Reviewer | Grant::Team { .. } => Err(TokenError::WrongPurpose),
        }
    }

    /// A preview token for a vertical that the sender may see. It ends no later than their own.
    pub fn issue_preview(
        &self,
        headers: &HeaderMap,
        vertical: &VerticalId,
        lifetime: Duration,
    ) -> Result<(String, Timestamp), TokenError> {
        if !self.admit(Area::Endpoint, headers)?.covers(vertical) {
            return Err(TokenError::WrongPurpose);
        }
        let own = bearer(headers).and_then(|token| self.verify(token).ok());
        let pass = Pass::lasting(Grant::Preview { vertical: vertical.clone() }, lifetime);
        let expires = own.map_or(pass.expires, |own| own.expires.min(pass.expires));
        let tokens = self.tokens.as_ref().ok_or(TokenError::Invalid)?;
        Ok((tokens.issue(&Pass { expires, ..pass }), expires))
    }

    pub fn verify(&self, token: &str) -> Result<Pass, TokenError> {
        self.tokens.as_ref().ok_or(TokenError::Invalid)?.verify(token)
    }

    /// The token that a request presents at this door, unchecked.
    pub fn token(area: Area, headers: &HeaderMap) -> Option<&str> {
        bearer(headers).or_else(|| cookie(headers).filter(|_| area != Area::Endpoint))
    }
}

/// The token in `Authorization: Bearer …`.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) =
        headers.get(header::AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn cookie(headers: &HeaderMap) -> Option<&str> {
    let lines = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    lines
        .flat_map(|line| line.split(';'))
        .find_map(|pair| pair.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use jiff::{SignedDuration, Timestamp};

    use super::*;

    fn token(grant: Grant) -> String {
        Tokens::new("secret")
            .issue(&Pass { grant, expires: Timestamp::now() + SignedDuration::from_mins(5) })
    }

    fn closed() -> AccessControl {
        AccessControl::new(Some(Tokens::new("secret")), None, Exposure::Exposed)
    }

    #[test]
    fn open_means_only_the_pages_once_exposed() {
        let open_doors = |dashboards, exposure| {
            [Area::Page, Area::Sandbox, Area::Endpoint]
                .map(|area| AccessControl::new(None, dashboards, exposure).is_open(area))
        };
        assert_eq!(open_doors(None, Exposure::Local), [true; 3]);
        assert_eq!(open_doors(Some(Dashboards::Token), Exposure::Local), [false; 3]);
        assert_eq!(open_doors(None, Exposure::Exposed), [false; 3]);
        assert_eq!(open_doors(Some(Dashboards::Open), Exposure::Exposed), [true, false, false]);
    }

    #[test]
    fn the_endpoint_ignores_cookies() {
        let cookies = format!("theme=dark; {COOKIE}={}", token(Grant::Reviewer));
        let headers = HeaderMap::from_iter([(header::COOKIE, cookies.parse().unwrap())]);
        assert_eq!(closed().admit(Area::Page, &headers), Ok(Access::Reviewer));
        assert_eq!(closed().admit(Area::Endpoint, &headers), Err(TokenError::Missing));
    }

    #[test]
    fn a_preview_token_opens_its_preview_and_nothing_else() {
        let preview = token(Grant::Preview { vertical: "hotel".into() });
        let headers = HeaderMap::from_iter([(
            header::AUTHORIZATION,
            format!("Bearer {preview}").parse().unwrap(),
        )]);
        assert_eq!(closed().admit_preview(&preview), Ok("hotel".into()));
        assert_eq!(closed().admit(Area::Page, &headers), Err(TokenError::WrongPurpose));
        assert_eq!(closed().admit_preview(&token(Grant::Reviewer)), Err(TokenError::WrongPurpose));
    }
}

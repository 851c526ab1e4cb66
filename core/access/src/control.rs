use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use http::{HeaderMap, header};
use jiff::Timestamp;
use portico_protocol::{Access, TokenId, VerticalId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Grant, Pass, TokenError, Tokens, token::Claims};

/// The cookie that the sign-in form sets; its value is the token.
pub const COOKIE: &str = "portico_token";

/// A tunnel arrives on loopback and may rewrite `Host`, so these are all that shows of it.
const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip", "via"];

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

/// The named tokens that are in force.
#[async_trait]
pub trait TokenList: Send + Sync {
    /// Fails with [`TokenError::Revoked`] or [`TokenError::Unchecked`].
    async fn check(&self, id: &TokenId) -> Result<(), TokenError>;
}

/// Decides what the sender of a request may see.
#[derive(Clone)]
pub struct AccessControl {
    tokens: Option<Tokens>,
    list: Arc<dyn TokenList>,
    dashboards: Option<Dashboards>,
    exposure: Exposure,
}

impl AccessControl {
    /// Without `tokens` (no secret is set), a closed door stays closed to all.
    pub fn new(
        tokens: Option<Tokens>,
        list: Arc<dyn TokenList>,
        dashboards: Option<Dashboards>,
        exposure: Exposure,
    ) -> Self {
        Self { tokens, list, dashboards, exposure }
    }

    /// To a request that no proxy has forwarded.
    pub fn is_open(&self, area: Area) -> bool {
        self.is_open_at(self.exposure, area)
    }

    fn is_open_at(&self, exposure: Exposure, area: Area) -> bool {
        match self.dashboards {
            Some(Dashboards::Token) => false,
            Some(Dashboards::Open) if area == Area::Page => true,
            Some(Dashboards::Open) | None => exposure == Exposure::Local,
        }
    }

    /// Never gives [`Access::Public`]: that is what an error leaves.
    pub async fn admit(&self, area: Area, headers: &HeaderMap) -> Result<Access, TokenError> {
        let is_forwarded = FORWARDING_HEADERS.iter().any(|name| headers.contains_key(*name));
        if self.is_open_at(if is_forwarded { Exposure::Exposed } else { self.exposure }, area) {
            return Ok(Access::Reviewer);
        }
        Ok(self.identify(Self::token(area, headers).ok_or(TokenError::Missing)?).await?.0)
    }

    /// What a token may see, and its id if it is a named one. No open door counts here.
    pub async fn identify(&self, token: &str) -> Result<(Access, Option<TokenId>), TokenError> {
        let claims = self.claims(token).await?;
        let id = claims.own_id();
        match claims.pass.grant {
            Grant::Reviewer => Ok((Access::Reviewer, id)),
            Grant::Team { verticals } => Ok((Access::Team(verticals), id)),
            Grant::Preview { .. } => Err(TokenError::WrongPurpose),
        }
    }

    /// The vertical whose candidate the token in a preview URL opens.
    pub async fn admit_preview(&self, token: &str) -> Result<VerticalId, TokenError> {
        match self.verify(token).await?.grant {
            Grant::Preview { vertical } => Ok(vertical),
            Grant::Reviewer | Grant::Team { .. } => Err(TokenError::WrongPurpose),
        }
    }

    /// A preview token for a vertical that the sender may see. It ends no later than their own,
    /// and is revoked with it.
    pub async fn issue_preview(
        &self,
        headers: &HeaderMap,
        vertical: &VerticalId,
        lifetime: Duration,
    ) -> Result<(String, Timestamp), TokenError> {
        if !self.admit(Area::Endpoint, headers).await?.covers(vertical) {
            return Err(TokenError::WrongPurpose);
        }
        let tokens = self.tokens.as_ref().ok_or(TokenError::Invalid)?;
        let own = bearer(headers).and_then(|token| tokens.verify(token).ok());
        let mut pass = Pass::lasting(Grant::Preview { vertical: vertical.clone() }, lifetime);
        pass.expires = own.as_ref().map_or(pass.expires, |own| own.pass.expires.min(pass.expires));
        Ok((tokens.issue_under(&pass, own.and_then(|own| own.depends_on())), pass.expires))
    }

    pub async fn verify(&self, token: &str) -> Result<Pass, TokenError> {
        Ok(self.claims(token).await?.pass)
    }

    async fn claims(&self, token: &str) -> Result<Claims, TokenError> {
        let claims = self.tokens.as_ref().ok_or(TokenError::Invalid)?.verify(token)?;
        if let Some(id) = claims.depends_on() {
            self.list.check(&id).await?;
        }
        Ok(claims)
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

    struct EmptyList;

    #[async_trait]
    impl TokenList for EmptyList {
        async fn check(&self, _: &TokenId) -> Result<(), TokenError> {
            Err(TokenError::Revoked)
        }
    }

    fn closed() -> AccessControl {
        AccessControl::new(
            Some(Tokens::new("secret")),
            Arc::new(EmptyList),
            None,
            Exposure::Exposed,
        )
    }

    #[test]
    fn open_means_only_the_pages_once_exposed() {
        let open_doors = |dashboards, exposure| {
            [Area::Page, Area::Sandbox, Area::Endpoint].map(|area| {
                AccessControl::new(None, Arc::new(EmptyList), dashboards, exposure).is_open(area)
            })
        };
        assert_eq!(open_doors(None, Exposure::Local), [true; 3]);
        assert_eq!(open_doors(Some(Dashboards::Token), Exposure::Local), [false; 3]);
        assert_eq!(open_doors(None, Exposure::Exposed), [false; 3]);
        assert_eq!(open_doors(Some(Dashboards::Open), Exposure::Exposed), [true, false, false]);
    }

    #[tokio::test]
    async fn a_forwarded_request_is_a_strangers() {
        let local = AccessControl::new(None, Arc::new(EmptyList), None, Exposure::Local);
        let mut headers = HeaderMap::new();
        assert_eq!(local.admit(Area::Page, &headers).await, Ok(Access::Reviewer));
        headers.insert("x-forwarded-for", "203.0.113.9".parse().unwrap());
        assert_eq!(local.admit(Area::Page, &headers).await, Err(TokenError::Missing));
    }

    #[tokio::test]
    async fn the_endpoint_ignores_cookies() {
        let cookies = format!("theme=dark; {COOKIE}={}", token(Grant::Reviewer));
        let headers = HeaderMap::from_iter([(header::COOKIE, cookies.parse().unwrap())]);
        assert_eq!(closed().admit(Area::Page, &headers).await, Ok(Access::Reviewer));
        assert_eq!(closed().admit(Area::Endpoint, &headers).await, Err(TokenError::Missing));
    }

    #[tokio::test]
    async fn a_preview_token_opens_its_preview_and_nothing_else() {
        let preview = token(Grant::Preview { vertical: "hotel".into() });
        let headers = HeaderMap::from_iter([(
            header::AUTHORIZATION,
            format!("Bearer {preview}").parse().unwrap(),
        )]);
        assert_eq!(closed().admit_preview(&preview).await, Ok("hotel".into()));
        assert_eq!(closed().admit(Area::Page, &headers).await, Err(TokenError::WrongPurpose));
        assert_eq!(
            closed().admit_preview(&token(Grant::Reviewer)).await,
            Err(TokenError::WrongPurpose)
        );
    }
}

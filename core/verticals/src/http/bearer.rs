//! Sending with the token of a vertical's `auth`.

use http::{HeaderValue, Response, StatusCode};
use hyper::body::Incoming;
use portico_protocol::{Credential, User, VerticalError};

/// After a 401 the token is renewed for everyone. Only what may run twice is sent again with it.
pub(super) async fn send<F: Future<Output = Result<Response<Incoming>, VerticalError>>>(
    credential: &dyn Credential,
    user: Option<&User>,
    is_repeatable: bool,
    send: impl Fn(HeaderValue) -> F,
) -> Result<Response<Incoming>, VerticalError> {
    let token = async || credential.bearer(user).await.map_err(|error| no_token(&error));
    let first = token().await?;
    let response = send(authorization(&first)?).await?;
    if response.status() == StatusCode::UNAUTHORIZED
        && credential.renew(&first).await
        && is_repeatable
    {
        return send(authorization(&token().await?)?).await;
    }
    Ok(response)
}

fn authorization(token: &str) -> Result<HeaderValue, VerticalError> {
    let mut value = HeaderValue::try_from(format!("Bearer {token}")).map_err(|it| no_token(&it))?;
    value.set_sensitive(true);
    Ok(value)
}

fn no_token(cause: &dyn std::error::Error) -> VerticalError {
    VerticalError::Unreachable(format!("there is no token for it, since {cause}"))
}

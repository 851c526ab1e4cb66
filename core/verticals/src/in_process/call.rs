use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use portico_protocol::{Object, User, VerticalRequest};
use serde_json::Value;
use tokio::time::Instant;

/// One call of a tool: the vertical's shared state, and who calls.
pub struct Call<S = ()> {
    pub(super) state: Arc<S>,
    pub(super) invocation: Arc<Invocation>,
}

/// The part of a call that does not depend on the state's type.
pub(super) struct Invocation {
    pub(super) request: VerticalRequest,
    pub(super) result_meta: Mutex<Object>,
}

impl<S> Call<S> {
    /// Shared by all calls in this process. Lambda runs many, so keep what must last in a database.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Who is signed in, by a token that Portico has verified.
    pub fn user(&self) -> Option<&User> {
        self.invocation.request.user.as_deref()
    }

    /// What the host sent in `_meta`, such as `openai/locale`. Nothing in it is verified.
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.invocation.request.params.get("_meta")?.get(key)
    }

    /// Finds this call's record. Pass it on to a backend as `x-request-id`.
    pub fn request_id(&self) -> Option<&str> {
        self.invocation.request.request_id.as_deref()
    }

    /// The W3C trace context, for a backend's `traceparent` header.
    pub fn traceparent(&self) -> Option<&str> {
        self.invocation.request.traceparent.as_deref()
    }

    /// How long until the call is dropped as timed out.
    pub fn time_left(&self) -> Duration {
        self.invocation.request.deadline.saturating_duration_since(Instant::now())
    }

    /// Adds to the result's `_meta`, which a widget reads and the model does not.
    pub fn send_to_widget(&self, key: &str, value: impl Into<Value>) {
        let mut meta = self.invocation.result_meta.lock().unwrap_or_else(PoisonError::into_inner);
        meta.insert(key.into(), value.into());
    }
}

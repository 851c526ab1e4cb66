//! Serves a router from Lambda's runtime API.

use std::{
    process::ExitCode,
    sync::Arc,
    time::{Duration, SystemTime},
};

use axum::Router;
use lambda_http::{Error, IntoResponse, Request, service_fn};
use portico_ledger::Plan;
use portico_proxy::Proxy;
use tokio::{runtime::Builder, sync::Mutex, time::timeout};
use tower::{ServiceExt, util::MapFutureLayer};

use super::gateway::strip_stage;
use crate::{App, Place, Schedule, SetupError};

/// How long a rotated secret may go on working in an instance that is already running.
const SECRET_TTL: Duration = Duration::from_mins(5);
/// A request waits this long for the secret before it is served with the one that is known.
const SECRET_WAIT: Duration = Duration::from_secs(1);
/// And this long for the key of the id hashes, if the instance could not read it when it started.
const RECORDER_WAIT: Duration = Duration::from_millis(100);

/// The rest of the MCP endpoint's `main`, after [`super::start`].
pub fn serve_endpoint(routes: fn(&App, Arc<Proxy>) -> Result<Router, SetupError>) -> ExitCode {
    main(Function::Endpoint(routes))
}

/// The same for a function that serves pages.
pub fn serve_pages(routes: fn(&App) -> Result<Router, SetupError>) -> ExitCode {
    main(Function::Pages(routes))
}

/// The same for the function that takes teams' writes.
pub fn serve_control(routes: fn(&App, Plan) -> Router) -> ExitCode {
    main(Function::Control(routes))
}

#[derive(Clone, Copy)]
enum Function {
    Control(fn(&App, Plan) -> Router),
    Endpoint(fn(&App, Arc<Proxy>) -> Result<Router, SetupError>),
    Pages(fn(&App) -> Result<Router, SetupError>),
}

/// The routes, and what they were built from.
#[derive(Clone)]
struct Serving {
    app: Arc<App>,
    router: Router,
    /// By the wall clock, which also counts the time spent frozen.
    secret_read_at: SystemTime,
}

fn main(function: Function) -> ExitCode {
    // With one request at a time, more threads only cost. They also close connections to the
    // runtime API, at which `cargo lambda watch` loses a reply that it is still reading.
    let is_concurrent = std::env::var("AWS_LAMBDA_MAX_CONCURRENCY")
        .is_ok_and(|limit| limit.parse().is_ok_and(|limit: u32| limit > 1));
    let mut builder =
        if is_concurrent { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = builder.enable_all().build().map_err(Error::from);
    match runtime.and_then(|runtime| runtime.block_on(serve(function))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(function: Function) -> Result<(), Error> {
    if std::env::var_os("AWS_LAMBDA_RUNTIME_API").is_none() {
        return Err("this is a Lambda function: run `cargo lambda watch` or `portico dev`".into());
    }
    let serving = Serving::new(function, super::app(super::environment().await?).await?).await?;
    prepare_catalog(function, &serving.app).await?;
    let serving = Arc::new(Mutex::new(serving));

    let handler = service_fn({
        let serving = serving.clone();
        move |request| answer(function, serving.clone(), request)
    });
    // The wrapped future ends once the reply is posted, and Lambda freezes the instance only when
    // it asks for the next event. So the caller never waits for the records to be written.
    let flush_after_reply = MapFutureLayer::new(move |invocation| {
        let serving = serving.clone();
        async move {
            let posted = IntoFuture::into_future(invocation).await;
            let app = serving.lock().await.app.clone();
            app.flush().await;
            posted
        }
    });
    lambda_http::runtime_concurrent(handler).layer(flush_after_reply).run_concurrent().await
}

/// Only a deployed stack has a function that refreshes on a schedule.
async fn prepare_catalog(function: Function, app: &Arc<App>) -> Result<(), SetupError> {
    match (function, &app.store) {
        (_, None) => app.refresh(false).await?,
        (Function::Pages(_) | Function::Control(_), Some(_)) => {}
        (Function::Endpoint(_), Some(_)) if app.place == Place::Watch => {
            let (app, mut schedule) = (app.clone(), Schedule::default());
            schedule.refresh(&app).await?;
            tokio::spawn(async move { schedule.keep_refreshing(&app).await });
        }
        (Function::Endpoint(_), Some(_)) => {
            // Reading it now takes the time from the init phase, which has a whole CPU.
            let (has_catalog, ()) = tokio::join!(app.has_catalog(), app.prepare_recording());
            if !has_catalog && super::describe()?.is_none() {
                Schedule::default().refresh(app).await?;
            }
        }
    }
    Ok(())
}

async fn answer(
    function: Function,
    serving: Arc<Mutex<Serving>>,
    mut request: Request,
) -> Result<lambda_http::Response<lambda_http::Body>, Error> {
    let Serving { app, router, .. } = {
        let mut serving = serving.lock().await;
        if let Err(error) = serving.follow_secret(function).await {
            tracing::warn!(%error, "the secret was not reloaded; the earlier one stays in use");
        }
        serving.clone()
    };
    let _tried_again_next_time = timeout(RECORDER_WAIT, app.prepare_recording()).await;
    strip_stage(&mut request);
    Ok(router.oneshot(request).await?.into_response().await)
}

impl Serving {
    async fn new(function: Function, app: App) -> Result<Self, SetupError> {
        let routes = match function {
            Function::Endpoint(routes) => routes(&app, app.proxy().await?.clone())?,
            Function::Pages(routes) => routes(&app)?,
            Function::Control(routes) => routes(&app, app.plan().await?),
        };
        let router = app.perimeter().protect(routes);
        Ok(Self { app: Arc::new(app), router, secret_read_at: SystemTime::now() })
    }

    async fn follow_secret(&mut self, function: Function) -> Result<(), Error> {
        if self.secret_read_at.elapsed().is_ok_and(|age| age < SECRET_TTL) {
            return Ok(());
        }
        self.secret_read_at = SystemTime::now();
        let environment = timeout(SECRET_WAIT, super::environment()).await??;
        if environment != self.app.environment {
            *self =
                Self::new(function, super::app(environment).await?.succeeding(&self.app)).await?;
        }
        Ok(())
    }
}

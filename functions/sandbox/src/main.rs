use std::process::ExitCode;

fn main() -> ExitCode {
    portico_app::lambda::serve_pages(|app| {
        let origin = app.config.public_url.as_ref().map(|url| url.route(""));
        Ok(portico_fn_sandbox::router(app, origin))
    })
}

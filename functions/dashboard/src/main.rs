use std::process::ExitCode;

fn main() -> ExitCode {
    portico_app::lambda::serve_pages(|app| Ok(portico_fn_dashboard::router(app)))
}

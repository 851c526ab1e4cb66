use std::process::ExitCode;

use portico_app::Program;
use portico_fn_config::{CONFIG, MANIFEST};

fn main() -> ExitCode {
    portico_fn_logs::run(Program::with_files(CONFIG, MANIFEST))
}

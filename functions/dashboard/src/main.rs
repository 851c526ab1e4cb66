use std::process::ExitCode;

use portico_app::Program;
use portico_fn_config::{CONFIG, MANIFEST};

fn main() -> ExitCode {
    let program = Program::with_files(CONFIG, MANIFEST);
    #[cfg(feature = "demo")]
    let program = Program { builtins: portico_demo::verticals(), ..program };
    portico_fn_dashboard::run(program)
}

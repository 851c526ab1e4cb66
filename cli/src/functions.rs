//! The whole `main` of each Lambda function. Only two of them call verticals.

use std::process::ExitCode;

use portico_app::Program;

use crate::Portico;

pub fn mcp(portico: Portico) -> ExitCode {
    portico_fn_mcp::run(portico.program)
}

pub fn refresh(portico: Portico) -> ExitCode {
    portico_fn_refresh::run(portico.program)
}

pub fn dashboard() -> ExitCode {
    portico_fn_dashboard::run(Program::default())
}

pub fn logs() -> ExitCode {
    portico_fn_logs::run(Program::default())
}

pub fn sandbox() -> ExitCode {
    portico_fn_sandbox::run(Program::default())
}

//! The whole `main` of each Lambda function.
//!
//! The pages take the verticals too: under an emulator with no store, each function probes for itself.

use std::process::ExitCode;

use crate::Portico;

pub fn mcp(portico: Portico) -> ExitCode {
    portico_fn_mcp::run(portico.program)
}

pub fn refresh(portico: Portico) -> ExitCode {
    portico_fn_refresh::run(portico.program)
}

pub fn dashboard(portico: Portico) -> ExitCode {
    portico_fn_dashboard::run(portico.program)
}

pub fn logs(portico: Portico) -> ExitCode {
    portico_fn_logs::run(portico.program)
}

pub fn sandbox(portico: Portico) -> ExitCode {
    portico_fn_sandbox::run(portico.program)
}

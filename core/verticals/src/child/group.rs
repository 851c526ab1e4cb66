//! Starting a server so that neither it nor its own children outlive us.

use std::{io, process::Stdio};

use tokio::process::{Child, Command};

use super::ChildSettings;

/// What a program needs to run, find its packages and reach the network. All else, such as
/// Portico's secret and AWS keys, reaches it only through its settings.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LC_ALL \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS HTTP_PROXY HTTPS_PROXY NO_PROXY \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT \
    TEMP USERNAME USERPROFILE";

/// A server with piped standard streams. Dropping it ends the server.
pub(super) struct Group {
    pub(super) server: Child,
    _watchdog: Option<Child>,
}

impl Group {
    pub(super) fn start(settings: &ChildSettings) -> io::Result<Self> {
        let is_inherited = |name: &std::ffi::OsStr| {
            INHERITED.split_whitespace().any(|inherited| name.eq_ignore_ascii_case(inherited))
        };
        let mut command = Command::new(&settings.program);
        command.args(&settings.args).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| is_inherited(name)));
        command.envs(&settings.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &settings.cwd {
            command.current_dir(folder);
        }
        let watchdog = watch(&mut command);
        Ok(Self { server: command.kill_on_drop(watchdog.is_none()).spawn()?, _watchdog: watchdog })
    }
}

/// Puts the command in a process group whose leader ends the group once its input closes.
///
/// Launchers such as `npx` run the real server as a grandchild, and the pipe closes however we go,
/// even by `kill -9`.
#[cfg(unix)]
fn watch(command: &mut Command) -> Option<Child> {
    let watchdog = Command::new("/bin/sh")
        .args(["-c", "trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0"])
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    command.process_group(watchdog.id()?.try_into().ok()?);
    Some(watchdog)
}

#[cfg(not(unix))]
fn watch(_: &mut Command) -> Option<Child> {
    None
}

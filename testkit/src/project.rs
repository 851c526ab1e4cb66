//! Running the built `portico` binary, cut off from the developer's settings and from AWS.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Answer, Client, client::PATIENCE};

const INHERITED: [&str; 4] = ["PATH", "TMPDIR", "SYSTEMROOT", "LLVM_PROFILE_FILE"];
const NO_AWS: [(&str, &str); 5] = [
    ("AWS_ACCESS_KEY_ID", "dummy"),
    ("AWS_SECRET_ACCESS_KEY", "dummy"),
    ("AWS_REGION", "eu-central-1"),
    ("AWS_ENDPOINT_URL", "http://127.0.0.1:9"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
];

/// A temporary folder that is the binary's working directory, so its data lands there too.
#[derive(Clone)]
pub struct Project {
    folder: Arc<TempDir>,
    env: Vec<(String, String)>,
}

impl Project {
    /// A folder with this `portico.toml`.
    pub fn new(config: &str) -> Self {
        let project = Self::demo();
        project.write("portico.toml", config);
        project
    }

    /// An empty folder, in which the binary falls back on its demo.
    pub fn demo() -> Self {
        Self { folder: Arc::new(TempDir::new().unwrap()), env: Vec::new() }
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes or replaces a file, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// The command `portico ARGS`, for tests that need its pipes.
    pub fn command(&self, args: &[&str]) -> Command {
        let binary = std::env::var_os("CARGO_BIN_EXE_portico");
        let mut command = Command::new(binary.expect("only cli/tests can run the binary"));
        command.args(args).current_dir(self.path()).stdin(Stdio::null()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| INHERITED.iter().any(|it| name == it)));
        command.env("HOME", self.path()).envs(NO_AWS).envs(self.env.iter().cloned());
        command
    }

    /// Runs `portico ARGS` to its end.
    pub fn run(&self, args: &[&str]) -> Output {
        let output = self.command(args).output().unwrap();
        Output {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts `portico dev` on a free port.
    pub fn dev(&self) -> Running {
        self.start(&["dev", "--port", "0"])
    }

    /// Starts a server such as `mock hotel --port 0`, and waits until it prints a loopback URL.
    pub fn start(&self, args: &[&str]) -> Running {
        let logs = TempDir::new().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let child = self.command(args).stdout(log("stdout")).stderr(log("stderr")).spawn().unwrap();
        let mut running = Running { project: self.clone(), child, logs, origin: String::new() };
        let started = Instant::now();
        loop {
            let printed = running.stdout() + &running.stderr();
            if let Some(origin) = announced_origin(&printed) {
                running.origin = origin;
                return running;
            }
            let alive = running.child.try_wait().unwrap().is_none();
            assert!(alive && started.elapsed() < PATIENCE, "portico {args:?} printed no URL");
            sleep(Duration::from_millis(10));
        }
    }
}

/// A line with `/mcp` is preferred, since the store's address may be printed before it.
fn announced_origin(printed: &str) -> Option<String> {
    const LOOPBACK: &str = "http://127.0.0.1:";
    let lines = printed.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines = lines.filter(|line| line.contains(LOOPBACK) && !line.starts_with('{'));
    let (_, rest) = lines.min_by_key(|line| !line.contains("/mcp"))?.split_once(LOOPBACK)?;
    let port = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(format!("{LOOPBACK}{port}"))
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Its standard output, which must be JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// A running `portico` server. Dropping it kills it and, in a failing test, shows what it printed.
pub struct Running {
    /// For commands that work on the same config and data.
    pub project: Project,
    child: Child,
    logs: TempDir,
    origin: String,
}

impl Running {
    /// The URL of a path such as `/mcp`.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// A legacy client of `/mcp`.
    pub fn client(&self) -> Client {
        Client::new(&self.url("/mcp"))
    }

    /// Fetches a path, asking for JSON.
    pub async fn get(&self, path: &str) -> Answer {
        crate::get(&self.url(path)).await
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        self.log("stdout")
    }

    pub fn stderr(&self) -> String {
        self.log("stderr")
    }

    /// Its resident memory in bytes, where the system has `/proc`.
    pub fn memory(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    }

    /// How many files and sockets it has open, where the system has `/proc`.
    pub fn open_files(&self) -> Option<u64> {
        fs::read_dir(format!("/proc/{}/fd", self.pid())).ok()?.count().try_into().ok()
    }

    /// Sends it a signal by name, such as `STOP`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Asks it to shut down, as a service manager does, and waits for that.
    pub fn stop(mut self) -> Output {
        self.signal("TERM");
        let started = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                let code = status.code().unwrap_or(-1);
                return Output { code, stdout: self.stdout(), stderr: self.stderr() };
            }
            assert!(started.elapsed() < PATIENCE, "portico did not shut down");
            sleep(Duration::from_millis(10));
        }
    }

    fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.path().join(name)).unwrap()).into_owned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let printed = self.stdout() + &self.stderr();
            let lines: Vec<_> = printed.lines().collect();
            eprintln!("portico printed:\n{}", lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}

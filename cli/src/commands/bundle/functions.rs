//! The built functions, which are judged by their bytes: this machine may not be able to run them.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use memchr::memmem;

use crate::scaffold::{FUNCTIONS, VERSION};

/// Each function's name and binary. `demo_mark` is given if the config has a demo vertical.
pub(super) fn find(
    folder: Option<PathBuf>,
    demo_mark: Option<&str>,
) -> anyhow::Result<Vec<(&'static str, Vec<u8>)>> {
    let folder = match folder {
        Some(folder) => folder,
        None => std::env::current_exe()?.canonicalize()?.with_file_name(""),
    };
    let read = |name| {
        let path = locate(&folder, name)?;
        let binary = std::fs::read(&path)?;
        check(name, &binary, demo_mark)
            .with_context(|| format!("cannot bundle {}", path.display()))?;
        Ok((name, binary))
    };
    FUNCTIONS.into_iter().map(read).collect()
}

/// As Cargo leaves it, or as cargo-lambda does.
fn locate(folder: &Path, name: &str) -> anyhow::Result<PathBuf> {
    let places = [folder.join(name), folder.join(name).join("bootstrap")];
    places.into_iter().find(|path| path.is_file()).with_context(|| {
        format!(
            "the function `{name}` is not in {}; unpack a whole release archive, or run \
             `cargo lambda build --release` and give --functions target/lambda",
            folder.display()
        )
    })
}

fn check(name: &str, binary: &[u8], demo_mark: Option<&str>) -> anyhow::Result<()> {
    const X86_64: &[u8] = &[0x3E, 0];
    let fits_lambda = binary.starts_with(b"\x7FELF") && binary.get(18..20) == Some(X86_64);
    ensure!(fits_lambda, "it is not for Linux on x86-64; build it with `cargo lambda build`");

    // See `portico_app::stamp`.
    let prefix = format!("portico-function/{name}/");
    let Some(at) = memmem::find(binary, prefix.as_bytes()) else {
        bail!("it is not the `{name}` function of Portico {VERSION}, which this command is");
    };
    let rest = binary[at + prefix.len()..].iter().take(64).take_while(|&&byte| byte != b';');
    let version = String::from_iter(rest.map(|&byte| char::from(byte)));
    ensure!(version == VERSION, "it is of Portico {version}, and this command of {VERSION}");

    let has_demo = demo_mark.is_none_or(|mark| memmem::find(binary, mark.as_bytes()).is_some());
    ensure!(has_demo, "it has no demo verticals; take them out of the config");
    Ok(())
}

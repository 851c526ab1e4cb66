//! Puts the operator's config and version manifest into the functions, since SAM deploys nothing
//! of a Rust function but its binary.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    // Cargo runs this in the crate's folder. Built from a package, there is no workspace above it.
    let root = PathBuf::from("../..");
    let in_workspace = |name| Some(root.join(name)).filter(|_| root.join("template.yaml").exists());

    println!("cargo::rerun-if-env-changed=PORTICO_DEPLOY_CONFIG");
    let named = env::var_os("PORTICO_DEPLOY_CONFIG").map(|path| root.join(path));
    let config =
        named.or(in_workspace("portico.toml")).unwrap_or_else(|| "../config/demo.toml".into());
    println!("cargo::rerun-if-changed={}", config.display());
    let text = fs::read(&config).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot read {}: {error}", config.display()))
    })?;
    fs::write(out.join("portico.toml"), text)?;

    // Watching a file that does not exist would make Cargo rebuild every time.
    let manifest =
        Some(config.with_file_name("version-manifest.json")).filter(|path| path.exists());
    if let Some(path) = &manifest {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    fs::write(out.join("version-manifest.json"), manifest.map_or(Ok(Vec::new()), fs::read)?)
}

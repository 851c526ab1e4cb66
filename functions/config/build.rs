use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    // Cargo runs this in the crate's folder. Built from a package, there is no workspace above it.
    let root = PathBuf::from("../..");
    println!("cargo::rerun-if-env-changed=PORTICO_DEPLOY_CONFIG");
    let config = match env::var_os("PORTICO_DEPLOY_CONFIG") {
        Some(path) if path.is_empty() => None,
        Some(path) => Some(root.join(path)),
        None => Some(root.join("portico.toml")).filter(|_| root.join("template.yaml").exists()),
    };
    // Watching a file that does not exist would make Cargo rebuild every time.
    let manifest = config.as_ref().map(|config| config.with_file_name("version-manifest.json"));
    let manifest = manifest.filter(|path| path.exists());

    for (name, source) in [("portico.toml", config), ("version-manifest.json", manifest)] {
        let read = |path: PathBuf| {
            println!("cargo::rerun-if-changed={}", path.display());
            fs::read(&path).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
            })
        };
        fs::write(out.join(name), source.map_or(Ok(Vec::new()), read)?)?;
    }
    Ok(())
}

//! Looks for the corpus, so that the tests which need it can show as ignored without it.

use std::{env, path::Path};

fn main() {
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    println!("cargo::rerun-if-env-changed=PORTICO_CORPUS");
    // A relative path starts at the repository's root, and an absolute one replaces that.
    let folder = env::var_os("PORTICO_CORPUS").unwrap_or_else(|| "../shared/corpus".into());
    let folder = Path::new("..").join(folder);
    if folder.is_dir() {
        println!("cargo::rustc-cfg=corpus");
        // Only here, since a path that is missing would count as changed on every build.
        println!("cargo::rerun-if-changed={}", folder.display());
    }
}

//! Real servers' catalogs, which are kept outside the repository for their licences.

use std::{env, path::PathBuf};

use crate::repo_root;

/// `PORTICO_CORPUS`, or `../shared/corpus`. Put a test that calls this in [`with_corpus!`].
pub fn corpus() -> PathBuf {
    let folder = env::var_os("PORTICO_CORPUS").unwrap_or_else(|| "../shared/corpus".into());
    let folder = repo_root().join(folder);
    assert!(folder.is_dir(), "there is no corpus at {}", folder.display());
    folder
}

/// Tests that run where the corpus is, and show as ignored elsewhere.
#[cfg(corpus)]
#[macro_export]
macro_rules! with_corpus {
    ($($test:item)*) => { $($test)* };
}

/// Tests that run where the corpus is, and show as ignored elsewhere.
#[cfg(not(corpus))]
#[macro_export]
macro_rules! with_corpus {
    ($($test:item)*) => { $(#[ignore = "set PORTICO_CORPUS to the folder of the corpus"] $test)* };
}

use std::{fs, process::Command};

#[test]
fn an_existing_config_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("portico.toml");
    fs::write(&config, "# mine").unwrap();
    let mut init = Command::new(env!("CARGO_BIN_EXE_portico"));
    let output = init.arg("init").current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(fs::read_to_string(config).unwrap(), "# mine");
}

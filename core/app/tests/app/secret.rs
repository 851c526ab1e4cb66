use portico_app::kept_secret;

#[test]
fn racing_makers_of_the_kept_secret_agree() {
    let folder = tempfile::tempdir().unwrap();
    let secrets: Vec<_> = std::thread::scope(|scope| {
        let makers = [(); 8].map(|()| scope.spawn(|| kept_secret(folder.path()).unwrap()));
        makers.map(|maker| maker.join().unwrap()).into()
    });
    assert_eq!(secrets[0].expose().len(), 64);
    assert!(secrets.iter().all(|secret| *secret == secrets[0]));
}

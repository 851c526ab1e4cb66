//! Several embedded stores on one folder. Each has its own connection and lock, as a process does.

use std::{collections::BTreeSet, time::Duration};

use futures_util::future::join_all;
use portico_embedded::Embedded;
use portico_store::{CallWriter, Store};
use tempfile::TempDir;

#[tokio::test]
async fn writes_stay_atomic_across_stores_that_share_a_folder() {
    let folder = TempDir::new().unwrap();
    let mut servers: Vec<_> = std::thread::scope(|scope| {
        let opening = [(); 4].map(|()| scope.spawn(|| Embedded::open(folder.path()).unwrap()));
        opening.map(|thread| thread.join().unwrap()).into()
    });
    let stores: Vec<_> = servers.iter().map(|server| Store::local(&server.url())).collect();

    // They race to make the tables, and then for one conditional write.
    let keys = join_all(stores.iter().map(Store::id_key)).await;
    assert_eq!(keys.into_iter().map(Result::unwrap).collect::<BTreeSet<_>>().len(), 1);

    let writers: Vec<_> =
        stores.into_iter().map(|store| CallWriter::new(store, 1, Duration::MAX)).collect();
    let adds = writers.iter().cycle().take(200).map(|writer| writer.add_to_rate_counter("a", 0, 1));
    let totals: BTreeSet<_> = join_all(adds).await.into_iter().map(Result::unwrap).collect();
    assert_eq!(totals, (1..=200).collect());

    servers.drain(..3);
    assert_eq!(writers[3].add_to_rate_counter("a", 0, 1).await.unwrap(), 201);
}

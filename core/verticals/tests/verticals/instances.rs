//! Several instances that share a store.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use portico_testkit::{Reply, eventually};
use portico_verticals::{
    SessionKey, SessionRecord, SessionSettings, SessionStore, SessionStoreError,
};

use crate::*;

#[derive(Default)]
struct Table {
    records: Mutex<HashMap<SessionKey, SessionRecord>>,
    is_down: AtomicBool,
}

impl Table {
    fn open(&self) -> Result<MutexGuard<'_, HashMap<SessionKey, SessionRecord>>, &'static str> {
        if self.is_down.load(Ordering::Relaxed) {
            Err("down")
        } else {
            Ok(self.records.lock().unwrap())
        }
    }
}

#[async_trait]
impl SessionStore for Table {
    async fn pseudonym(&self, owner: &str) -> Result<String, SessionStoreError> {
        Ok(owner.to_owned())
    }

    async fn get(&self, key: &SessionKey) -> Result<Option<SessionRecord>, SessionStoreError> {
        Ok(self.open()?.get(key).cloned())
    }

    async fn put(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        replaced: &str,
    ) -> Result<bool, SessionStoreError> {
        let mut records = self.open()?;
        let is_free = records.get(key).is_none_or(|there| there.id == replaced);
        records.extend(is_free.then(|| (key.clone(), record.clone())));
        Ok(is_free)
    }

    async fn remove(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
    ) -> Result<bool, SessionStoreError> {
        let mut records = self.open()?;
        Ok(records.get(key) == Some(record) && records.remove(key).is_some())
    }

    async fn list(&self, _: &str) -> Result<Vec<(SessionKey, SessionRecord)>, SessionStoreError> {
        Ok(self.open()?.clone().into_iter().collect())
    }
}

fn instance(stub: &Stub, table: &Arc<Table>, sessions: SessionSettings) -> HttpVertical {
    let sessions = SessionSettings { store: Some(table.clone()), ..sessions };
    HttpVertical::new(HttpSettings { sessions, ..settings(&stub.url()) }).unwrap()
}

fn two_instances() -> (Stub, Arc<Table>, [HttpVertical; 2]) {
    let (stub, table) = (legacy().with_sessions(), Arc::default());
    let instances = [(); 2].map(|()| instance(&stub, &table, SessionSettings::default()));
    (stub, table, instances)
}

/// The session in which a call of `name` ran.
async fn session(stub: &Stub, vertical: &HttpVertical, name: &str) -> String {
    send(vertical, write_by(name)).await.unwrap();
    sessions_of(stub, "tools/call").pop().unwrap()
}

async fn until_live(stub: &Stub, count: usize) {
    eventually("the others end", async || (stub.live_sessions().len() == count).then_some(())).await
}

#[tokio::test]
async fn any_instance_continues_a_session_also_after_the_server_restarts() {
    let (stub, _, [one, two]) = two_instances();
    for _ in 0..2 {
        let (a, b) = (session(&stub, &one, "a").await, session(&stub, &two, "b").await);
        assert_ne!(a, b);
        assert_eq!((session(&stub, &two, "a").await, session(&stub, &one, "b").await), (a, b));
        stub.forget_sessions();
    }
}

#[tokio::test]
async fn instances_that_open_a_session_at_once_agree_on_one() {
    let (stub, _, [one, two]) = two_instances();
    let calls = tokio::join!(send(&one, write_by("a")), send(&two, write_by("a")));
    assert!(calls.0.is_ok() && calls.1.is_ok());
    let (sessions, calls) = (sessions_of(&stub, "tools/call"), stub.seen("tools/call"));
    assert_eq!(sessions[0], sessions[1]);
    assert_ne!(calls[0].body["id"], calls[1].body["id"]);
    until_live(&stub, 1).await;
}

#[tokio::test]
async fn cookies_stay_with_their_session_on_every_instance() {
    let (stub, _, [one, two]) = two_instances();
    stub.on("tools/call", |seen| {
        let cookie = format!("seen={}", seen.body["id"]);
        Reply::raw(200, "application/json", seen.response(json!({})))
            .with_header("set-cookie", &cookie)
    });
    for (vertical, name) in [(&one, "a"), (&one, "b"), (&two, "a"), (&one, "a")] {
        send(vertical, write_by(name)).await.unwrap();
    }
    let calls = stub.seen("tools/call");
    let set_by = |call: usize| Some(format!("seen={}", calls[call].body["id"]));
    let sent: Vec<_> = calls.iter().map(|call| call.header("cookie").map(String::from)).collect();
    assert_eq!(sent, [None, None, set_by(0), set_by(2)]);
}

#[tokio::test]
async fn calls_go_on_while_the_store_is_down_and_their_session_is_stored_afterwards() {
    let (stub, table, [one, two]) = two_instances();
    let a = session(&stub, &one, "a").await;
    table.is_down.store(true, Ordering::Relaxed);
    assert_eq!(session(&stub, &one, "a").await, a);
    let b = session(&stub, &one, "b").await;
    table.is_down.store(false, Ordering::Relaxed);
    assert_eq!(session(&stub, &one, "b").await, b);
    assert_eq!(session(&stub, &two, "b").await, b);
}

#[tokio::test]
async fn a_stored_session_outlives_its_instance_until_it_is_idle() {
    let (stub, table, [one, two]) = two_instances();
    let a = session(&stub, &one, "a").await;
    drop(one);
    assert_eq!(session(&stub, &two, "a").await, a);

    let idle = SessionSettings { idle: Duration::ZERO, ..SessionSettings::default() };
    let refresh = instance(&stub, &table, idle);
    refresh.describe(later()).await.unwrap();
    refresh.tidy(later()).await;
    until_live(&stub, 0).await;
    assert!(table.open().unwrap().is_empty());
}

#[tokio::test]
async fn past_the_limit_the_least_recently_used_are_ended_with_or_without_a_store() {
    for store in [None, Some(Arc::new(Table::default()) as _)] {
        let stub = legacy().with_sessions();
        let sessions = SessionSettings { most: 3, store, ..SessionSettings::default() };
        let vertical = HttpVertical::new(HttpSettings { sessions, ..settings(&stub.url()) });
        let vertical = vertical.unwrap();
        for name in 0..10 {
            session(&stub, &vertical, &name.to_string()).await;
        }
        until_live(&stub, 3).await;
        assert_eq!(stub.live_sessions(), ["s8", "s9", "s10"]);
    }
}

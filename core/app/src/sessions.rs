//! Callers' sessions with the verticals, in the telemetry table.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use portico_privacy::IdHasher;
use portico_store::{
    EXPIRES, Key, SK, Store, StoreError,
    item::{self, Item, number, text},
};
use portico_verticals::{SessionKey, SessionRecord, SessionStore, SessionStoreError};
use tokio::sync::OnceCell;

/// The functions may read and delete only items whose `pk` starts so.
const PREFIX: &str = "SESSION#";
const ID: &str = "sid";
const COOKIES: &str = "cookies";
const USED: &str = "used";
/// A sweep removes an idle session and tells its server. The table's expiry is for those that no
/// sweep sees any more, as after a change of URL.
const GRACE: Duration = Duration::from_hours(24);

pub(crate) struct StoredSessions {
    store: Store,
    idle: Duration,
    hasher: OnceCell<IdHasher>,
}

impl StoredSessions {
    pub(crate) fn new(store: Store, idle: Duration) -> Self {
        Self { store, idle, hasher: OnceCell::new() }
    }

    fn table(&self) -> &str {
        &self.store.table_names().telemetry
    }

    fn item(&self, key: &SessionKey, record: &SessionRecord) -> Item {
        let kept_for = self.idle.saturating_add(GRACE).as_secs();
        let mut item = item::new(table_key(key));
        item.extend([
            (ID.into(), text(&record.id)),
            (COOKIES.into(), text(&record.cookies)),
            (USED.into(), number(record.used.as_millisecond())),
            (EXPIRES.into(), number(record.used.as_second().saturating_add_unsigned(kept_for))),
        ]);
        item
    }
}

#[async_trait]
impl SessionStore for StoredSessions {
    async fn pseudonym(&self, owner: &str) -> Result<String, SessionStoreError> {
        let read = async || self.store.id_key().await.map(|key| IdHasher::new(&key));
        Ok(self.hasher.get_or_try_init(read).await?.hash(owner))
    }

    async fn get(&self, key: &SessionKey) -> Result<Option<SessionRecord>, SessionStoreError> {
        let reply = self.store.send(|client| {
            let request = client.get_item().table_name(self.table());
            request.set_key(Some(table_key(key).into())).consistent_read(true).send()
        });
        Ok(reply.await.map_err(StoreError::from)?.item.as_ref().map(record).transpose()?)
    }

    async fn put(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        replaced: &str,
    ) -> Result<bool, SessionStoreError> {
        let reply = self.store.send(|client| {
            client
                .put_item()
                .table_name(self.table())
                .set_item(Some(self.item(key, record)))
                .condition_expression("attribute_not_exists(pk) OR #id = :replaced")
                .expression_attribute_names("#id", ID)
                .expression_attribute_values(":replaced", text(replaced))
                .send()
        });
        is_done(reply.await.map_err(StoreError::from))
    }

    async fn remove(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
    ) -> Result<bool, SessionStoreError> {
        let reply = self.store.send(|client| {
            client
                .delete_item()
                .table_name(self.table())
                .set_key(Some(table_key(key).into()))
                .condition_expression("#used = :used")
                .expression_attribute_names("#used", USED)
                .expression_attribute_values(":used", number(record.used.as_millisecond()))
                .send()
        });
        is_done(reply.await.map_err(StoreError::from))
    }

    async fn list(
        &self,
        server: &str,
    ) -> Result<Vec<(SessionKey, SessionRecord)>, SessionStoreError> {
        let items = self.store.query_all(|client| {
            let query =
                client.query().table_name(self.table()).key_condition_expression("pk = :pk");
            query.expression_attribute_values(":pk", text(format!("{PREFIX}{server}")))
        });
        let entry = |item: &Item| {
            let owner = item::text_at(item, SK)?.into();
            Ok((SessionKey { server: server.into(), owner }, record(item)?))
        };
        items.await?.iter().map(entry).collect()
    }
}

fn table_key(key: &SessionKey) -> Key {
    Key::new(format!("{PREFIX}{}", key.server), &key.owner)
}

fn record(item: &Item) -> Result<SessionRecord, StoreError> {
    item::check_format(item)?;
    let used = i64::try_from(item::number_at(item, USED)?).ok();
    let used = used.and_then(|used| Timestamp::from_millisecond(used).ok());
    Ok(SessionRecord {
        id: item::text_at(item, ID)?.into(),
        cookies: item::text_at(item, COOKIES)?.into(),
        used: used.ok_or_else(|| item::damaged(item, USED))?,
    })
}

/// Whether a conditional write found what it expected.
fn is_done<T>(outcome: Result<T, StoreError>) -> Result<bool, SessionStoreError> {
    match outcome {
        Ok(_) => Ok(true),
        Err(StoreError::Conflict) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

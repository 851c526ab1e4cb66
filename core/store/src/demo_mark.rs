//! Marks a local catalog as the demo's, so that the first real config can start from nothing.

use crate::{Key, Store, StoreError, item};

fn key() -> Key {
    Key::new("DEMO", "catalog")
}

impl Store {
    pub async fn holds_demo(&self) -> Result<bool, StoreError> {
        let reply = self.send(|client| {
            let request = client.get_item().table_name(&self.tables.control);
            request.set_key(Some(key().into())).consistent_read(true).send()
        });
        Ok(reply.await?.item.is_some())
    }

    pub async fn mark_as_demo(&self) -> Result<(), StoreError> {
        let put = self.send(|client| {
            client
                .put_item()
                .table_name(&self.tables.control)
                .set_item(Some(item::new(key())))
                .send()
        });
        Ok(put.await.map(drop)?)
    }

    pub async fn unmark_as_demo(&self) -> Result<(), StoreError> {
        let delete = self.send(|client| {
            client.delete_item().table_name(&self.tables.control).set_key(Some(key().into())).send()
        });
        Ok(delete.await.map(drop)?)
    }
}

//! The key of the hashes that stand for user and conversation ids.
//!
//! It lives in the control table, apart from both the hashes and the secret that signs tokens, so
//! rotating that secret leaves every hash as it was.

use crate::{
    Store, StoreError,
    item::{self, text},
    keys,
};

const SECRET: &str = "secret";

impl Store {
    /// Makes the key on first use, which is the only time that this writes.
    pub async fn id_key(&self) -> Result<String, StoreError> {
        if let Some(key) = self.existing_id_key().await? {
            return Ok(key);
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        let key = hex::encode(random);
        let put = self.send(|client| {
            let mut item = item::new(keys::id_key());
            item.insert(SECRET.into(), text(&key));
            let request = client.put_item().table_name(&self.tables.control).set_item(Some(item));
            request.condition_expression("attribute_not_exists(pk)").send()
        });
        match put.await.map_err(StoreError::from) {
            Ok(_) => Ok(key),
            Err(StoreError::Conflict) => self.existing_id_key().await?.ok_or(StoreError::Conflict),
            Err(error) => Err(error),
        }
    }

    pub async fn existing_id_key(&self) -> Result<Option<String>, StoreError> {
        let reply = self.send(|client| {
            let request = client.get_item().table_name(&self.tables.control);
            request.set_key(Some(keys::id_key().into())).consistent_read(true).send()
        });
        let Some(item) = reply.await?.item else { return Ok(None) };
        item::check_format(&item)?;
        Ok(Some(item::text_at(&item, SECRET)?.into()))
    }
}

//! The item that holds the private keys of `auth = signed`.
//!
//! It has a partition key of its own, so that a role which reads the control table can be denied it.

use crate::{
    Key, Store, StoreError,
    item::{self, text},
};

const DOCUMENT: &str = "doc";

fn key() -> Key {
    Key::new("SIGNING", "keys")
}

impl Store {
    pub async fn signing_keys(&self) -> Result<Option<String>, StoreError> {
        let reply = self.send(|client| {
            let request = client.get_item().table_name(&self.tables.control);
            request.set_key(Some(key().into())).consistent_read(true).send()
        });
        let Some(item) = reply.await?.item else { return Ok(None) };
        item::check_format(&item)?;
        Ok(Some(item::text_at(&item, DOCUMENT)?.into()))
    }

    /// Fails with [`StoreError::Conflict`] unless the stored document is still `from`.
    pub async fn swap_signing_keys(&self, from: Option<&str>, to: &str) -> Result<(), StoreError> {
        let put = self.send(|client| {
            let request = client.put_item().table_name(&self.tables.control);
            let request = request.set_item(Some(item::new(key()))).item(DOCUMENT, text(to));
            let request = match from {
                None => request.condition_expression("attribute_not_exists(pk)"),
                Some(from) => request
                    .condition_expression(format!("{DOCUMENT} = :from"))
                    .expression_attribute_values(":from", text(from)),
            };
            request.send()
        });
        put.await?;
        Ok(())
    }
}

//! The two tables, as `template.yaml` declares them and as a local endpoint is given them.

use aws_sdk_dynamodb::{
    error::ProvideErrorMetadata,
    types::{
        AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType,
        Projection, ProjectionType, ScalarAttributeType, TimeToLiveSpecification,
    },
};

use crate::{
    Store, StoreError,
    keys::{PK, SK},
};

pub const EXPIRES: &str = "exp";
pub const BY_CONVERSATION: Index = Index { name: "by-conversation", partition_key: "cv" };
pub const BY_FAILURE: Index = Index { name: "by-failure", partition_key: "fk" };
pub const BY_REQUEST: Index = Index { name: "by-request", partition_key: "rq" };

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct TableNames {
    pub control: String,
    pub telemetry: String,
}

impl Default for TableNames {
    fn default() -> Self {
        Self { control: "portico-control".into(), telemetry: "portico-telemetry".into() }
    }
}

/// An on-demand table keyed by the strings `pk` and `sk`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
struct TableDefinition {
    indexes: &'static [Index],
    ttl_attribute: Option<&'static str>,
}

/// A sparse global index, sorted by the table's `sk`, that projects every attribute.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Index {
    pub name: &'static str,
    pub partition_key: &'static str,
}

impl TableDefinition {
    const CONTROL: Self = Self { indexes: &[], ttl_attribute: None };
    const TELEMETRY: Self =
        Self { indexes: &[BY_CONVERSATION, BY_FAILURE, BY_REQUEST], ttl_attribute: Some(EXPIRES) };
}

impl Store {
    pub async fn create_missing_tables(&self) -> Result<(), StoreError> {
        self.create_table(&self.tables.control, TableDefinition::CONTROL).await?;
        self.create_table(&self.tables.telemetry, TableDefinition::TELEMETRY).await
    }

    async fn create_table(&self, name: &str, table: TableDefinition) -> Result<(), StoreError> {
        let mut request = self
            .client
            .create_table()
            .table_name(name)
            .billing_mode(BillingMode::PayPerRequest)
            .set_key_schema(Some(key_schema(PK)?))
            .attribute_definitions(string_attribute(PK)?)
            .attribute_definitions(string_attribute(SK)?);
        for index in table.indexes {
            let definition = GlobalSecondaryIndex::builder()
                .index_name(index.name)
                .set_key_schema(Some(key_schema(index.partition_key)?))
                .projection(Projection::builder().projection_type(ProjectionType::All).build());
            request = request
                .attribute_definitions(string_attribute(index.partition_key)?)
                .global_secondary_indexes(definition.build()?);
        }
        match request.send().await {
            Err(error) if error.code() == Some("ResourceInUseException") => return Ok(()),
            outcome => outcome?,
        };
        if let Some(attribute) = table.ttl_attribute {
            let ttl = TimeToLiveSpecification::builder().attribute_name(attribute).enabled(true);
            let request = self.client.update_time_to_live().table_name(name);
            request.time_to_live_specification(ttl.build()?).send().await?;
        }
        Ok(())
    }
}

fn key_schema(partition_key: &str) -> Result<Vec<KeySchemaElement>, StoreError> {
    let element = |name, kind| KeySchemaElement::builder().attribute_name(name).key_type(kind);
    Ok(vec![element(partition_key, KeyType::Hash).build()?, element(SK, KeyType::Range).build()?])
}

fn string_attribute(name: &str) -> Result<AttributeDefinition, StoreError> {
    let attribute = AttributeDefinition::builder().attribute_name(name);
    Ok(attribute.attribute_type(ScalarAttributeType::S).build()?)
}

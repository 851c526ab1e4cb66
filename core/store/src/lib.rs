//! Portico's DynamoDB tables.

//! An embedded DynamoDB for local use and tests.

//! Tests of the built `portico` binary, one module a subject.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod corpus;
mod faults;
mod guards;
mod init;
mod logs;
mod manifest;
mod oauth;
mod protocol;
mod resilience;

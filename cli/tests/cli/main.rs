//! Tests of the built `portico` binary, one module a subject.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod guards;
mod init;
mod logs;
mod manifest;
mod oauth;
mod protocol;

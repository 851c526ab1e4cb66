//! Tests of the built `portico` binary, one module a subject.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod call;
mod config;
mod corpus;
mod dev;
mod doctor;
mod diff;
mod eval;
mod faults;
mod guards;
mod init;
mod logs;
mod manifest;
mod manual;
mod oauth;
mod protocol;
mod releases;
mod replay;
mod resilience;
mod serve;
mod token;
mod releases;
mod eval;
mod sandbox;
mod pages;

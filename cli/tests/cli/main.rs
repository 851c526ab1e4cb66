//! Tests of the built `portico` binary, one module a subject.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod add;
mod authoring;
mod bundle;
mod call;
mod check;
mod check_deep;
mod check_fixes;
mod config;
mod corpus;
mod dev;
mod diff;
mod doctor;
mod eval;
mod faults;
mod forget;
mod freeze;
mod guards;
mod init;
mod instructions;
#[cfg(unix)]
mod local_data;
mod logs;
mod manifest;
mod manual;
mod mock;
mod new;
mod oauth;
mod pages;
#[cfg(unix)]
mod privacy;
mod protocol;
mod releases;
#[cfg(unix)]
mod reload;
mod replay;
mod resilience;
mod sandbox;
mod serve;
mod surface;
mod teams;
mod token;
mod verify;

//! Refreshes and commands against scripted servers and the embedded DynamoDB. What becomes of
//! calls is tested through the binary, in `cli/tests/cli/releases`.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod approval;
mod commands;
mod config;
mod faults;
mod forecast;
mod format;
mod freeze;
mod harness;
mod lists;
mod promises;
mod serving;
mod sweep;
mod tap;
mod teams;
mod widgets;

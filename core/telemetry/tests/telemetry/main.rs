//! Recording and reading against a real DynamoDB: the embedded one or, for a second opinion, the
//! one at `PORTICO_TEST_DYNAMODB`.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod condition;
mod erasing;
mod exporting;
mod faults;
mod format;
mod hours;
mod insights;
mod races;
mod reading;
mod recording;
mod relay;
mod rig;
mod scale;

//! What happened to each call: recording it, and reading it back.
//!
//! [`Telemetry`] is the proxy's recorder and rate limiter. [`Reader`] is what dashboards and
//! commands get; it has no way to write.

mod reading;
mod recording;
mod table;

pub use portico_privacy::{Masker, Mode};
pub use portico_store::StoreError;
pub use reading::{
    Condition, Conversation, ConversationPage, Failing, Figures, Funnel, FunnelStep, Health,
    Insights, Light, Point, PreviousUse, Problem, QueryError, Reader, RefusedArgument,
    RepairedArgument, Retry, Stage, Switch, Thresholds, VerticalHealth, Window, parse_query,
};
pub use recording::{LineError, Otlp, Settings, Telemetry, escape_controls, metric_line, read_log};
pub use table::{
    BadCallKey, CallKey, CallPage, CallQuery, CallReader, CallRecord, CallWriter, EncodedCall,
    Period, RefusedField, RepairedField, Rollup, Rollups, Shard, Tally, close_hours,
};
pub use table::{Progress, UserRecords};

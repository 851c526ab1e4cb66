//! Call records: privacy, log lines, the write queue, metrics and traces.

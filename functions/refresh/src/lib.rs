//! Refreshes the catalog on a schedule and on deploy.

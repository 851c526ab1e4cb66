//! Releases, catalogs, the schema diff, adapters and the decision what to publish.

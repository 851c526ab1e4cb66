//! Read-only pages: overview, conformance, feedback, versioning, widget previews.

//! Probes verticals, decides what to publish and commits it; the release controls.

//! Portico's in-process demo verticals.

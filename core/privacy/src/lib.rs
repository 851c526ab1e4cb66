//! Finds and masks credentials and personal data.

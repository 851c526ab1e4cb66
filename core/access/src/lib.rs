//! Who may see what: tokens, OAuth, Origin and Host checks.

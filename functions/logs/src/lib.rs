//! Read-only pages: calls, conversations, health, insights.

//! Portico's knowledge of ChatGPT: its metadata keys and the widget bridge.

//! What Portico's pages share: layout, sign-in and the widget host.

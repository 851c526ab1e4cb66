use askama::Template;

/// A message whose `backticked` parts are shown as code. A template includes it with `|safe`; all
/// of its text is escaped.
#[derive(Template)]
#[template(
    source = "{% for (text, is_code) in parts %}\
              {% if is_code %}<code>{{ text }}</code>{% else %}{{ text }}{% endif %}\
              {% endfor %}",
    ext = "html"
)]
pub struct Prose {
    parts: Vec<(String, bool)>,
}

impl Prose {
    pub fn new(message: impl AsRef<str>) -> Self {
        let (mut parts, mut rest) = (Vec::new(), message.as_ref());
        while let Some((before, after)) = rest.split_once('`')
            && let Some((code, after)) = after.split_once('`')
        {
            parts.extend([(before.into(), false), (code.into(), true)]);
            rest = after;
        }
        parts.push((rest.into(), false));
        Self { parts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text_and_a_lone_backtick_stays() {
        let html = Prose::new("<a> `<b>` c`d").to_string();
        assert_eq!(html, "&#60;a&#62; <code>&#60;b&#62;</code> c`d");
    }
}

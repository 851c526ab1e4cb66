//! The fields of a filter form, each filled in from the page's query.

use askama::Template;

use crate::Query;

#[derive(Template)]
#[template(path = "field.html")]
pub struct Field<'a> {
    name: &'a str,
    label: &'a str,
    value: &'a str,
    control: Control<'a>,
}

enum Control<'a> {
    Text { hint: &'a str },
    Choice(Vec<&'a str>),
    Hidden,
}

impl Query {
    pub fn text_field<'a>(&'a self, name: &'a str, label: &'a str, hint: &'a str) -> Field<'a> {
        Field { name, label, value: self.get(name), control: Control::Text { hint } }
    }

    /// Also offers what the address asks for, if that is none of `choices`.
    pub fn choice_field<'a>(
        &'a self,
        name: &'a str,
        label: &'a str,
        choices: &[&'a str],
    ) -> Field<'a> {
        let value = self.get(name);
        let unlisted = Some(value).filter(|it| !it.is_empty() && !choices.contains(it));
        let control = Control::Choice(choices.iter().copied().chain(unlisted).collect());
        Field { name, label, value, control }
    }

    /// Carries a parameter through the form.
    pub fn hidden_field<'a>(&'a self, name: &'a str) -> Field<'a> {
        Field { name, label: "", value: self.get(name), control: Control::Hidden }
    }
}

impl Field<'_> {
    fn is_chosen(&self, choice: &str) -> bool {
        choice == self.value
    }
}

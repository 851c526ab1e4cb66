//! The cookies of one session, by which a load balancer finds the replica that holds it.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use http::{HeaderMap, HeaderValue, header};

/// Servers refuse a longer header, and the store has to hold it.
const MAX_BYTES: usize = 8 << 10;

/// The value of a `Cookie` header, which clones share. A session talks to one URL, so a cookie's
/// domain and path do not matter.
#[derive(Clone, Default)]
pub(crate) struct Cookies(Arc<Mutex<String>>);

impl Cookies {
    pub(super) fn get(&self) -> String {
        self.lock().clone()
    }

    pub(super) fn set(&self, cookies: &str) {
        cookies.clone_into(&mut self.lock());
    }

    pub(crate) fn take_from(&self, response: &HeaderMap) {
        let mut cookies = self.lock();
        for line in response.get_all(header::SET_COOKIE).iter().filter_map(|it| it.to_str().ok()) {
            let mut parts = line.split(';');
            let Some((name, value)) = parts.next().and_then(name_and_value) else { continue };
            let is_deleted = is_expired(parts.filter_map(name_and_value).collect());
            let others = pairs(&cookies).filter(|(other, _)| *other != name);
            let next = join(others.chain((!is_deleted).then_some((name, value))));
            if next.len() <= MAX_BYTES {
                *cookies = next;
            }
        }
    }

    /// A configured cookie stays, unless the server has set one of its name.
    pub(crate) fn add_to(&self, request: &mut HeaderMap) {
        let cookies = self.lock();
        if cookies.is_empty() {
            return;
        }
        let configured = request.get(header::COOKIE).and_then(|it| it.to_str().ok());
        let is_unset = |(name, _): &(&str, &str)| pairs(&cookies).all(|(set, _)| set != *name);
        let all = pairs(configured.unwrap_or_default()).filter(is_unset).chain(pairs(&cookies));
        if let Ok(mut value) = HeaderValue::try_from(join(all)) {
            value.set_sensitive(true);
            request.insert(header::COOKIE, value);
        }
    }

    fn lock(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn name_and_value(pair: &str) -> Option<(&str, &str)> {
    let (name, value) = pair.split_once('=')?;
    Some((name.trim(), value.trim())).filter(|(name, _)| !name.is_empty())
}

fn pairs(cookies: &str) -> impl Iterator<Item = (&str, &str)> {
    cookies.split(';').filter_map(name_and_value)
}

fn join<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    pairs.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
}

/// `Max-Age` wins over `Expires`, whose date Java and PHP write with hyphens.
fn is_expired(attributes: Vec<(&str, &str)>) -> bool {
    let named = |name: &str| attributes.iter().find(|it| it.0.eq_ignore_ascii_case(name));
    if let Some(seconds) = named("max-age").and_then(|(_, age)| age.parse::<i64>().ok()) {
        return seconds <= 0;
    }
    let date = named("expires").map(|(_, date)| httpdate::parse_http_date(&date.replace('-', " ")));
    matches!(date, Some(Ok(date)) if date <= SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_sets_replaces_and_deletes_them() {
        let cookies = Cookies::default();
        let too_long = format!("big={}", "x".repeat(MAX_BYTES));
        for (line, expected) in [
            ("lb=1; Path=/; HttpOnly", "own=0; lb=1"),
            ("id=a=b; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "own=0; lb=1; id=a=b"),
            ("lb=2; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "own=0; id=a=b; lb=2"),
            (&too_long, "own=0; id=a=b; lb=2"),
            ("id=; expires=Thu, 01-Jan-1970 00:00:01 GMT", "own=0; lb=2"),
            ("own=9", "lb=2; own=9"),
            ("lb=2; max-age=0", "own=9"),
        ] {
            let one = |name, value: &str| HeaderMap::from_iter([(name, value.parse().unwrap())]);
            cookies.take_from(&one(header::SET_COOKIE, line));
            let mut request = one(header::COOKIE, "own=0");
            cookies.add_to(&mut request);
            assert_eq!(request[header::COOKIE], expected, "{line}");
        }
    }
}

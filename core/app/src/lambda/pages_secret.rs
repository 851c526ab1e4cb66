//! The page functions read a copy of the stack's secret that has no vertical's credential in it.

use portico_config::{Environment, PUBLIC_URL};
use portico_protocol::Object;

use super::deployment::config_source;
use crate::{
    SetupError,
    app::SECRET,
    secrets::{read_secret, write_secret},
};

/// The secret that this function reads, and the copy.
fn secret_ids(process: &Environment) -> Option<(&str, &str)> {
    process.get("PORTICO_SECRET_ID").zip(process.get("PORTICO_PAGES_SECRET_ID"))
}

pub(super) fn reads_the_copy(process: &Environment) -> bool {
    secret_ids(process).is_some_and(|(own_id, pages_id)| own_id == pages_id)
}

/// Brings the copy up to date, where the stack has one.
pub async fn update_pages_secret() -> Result<(), SetupError> {
    let process = Environment::of_process();
    let (Some((own_id, pages_id)), Some(_)) = (secret_ids(&process), super::describe()?) else {
        return Ok(());
    };
    let whole = config_source(&process)?;
    let of_pages = whole.without_credentials()?;
    let (secret, earlier) = tokio::try_join!(read_secret(own_id), read_secret(pages_id))?;

    let is_for_pages = |name: &str| {
        [SECRET, PUBLIC_URL].contains(&name)
            || of_pages.uses_variable(name)
            // During a deploy, the pages may run with another config than this function.
            || (earlier.contains_key(name) && !whole.uses_variable(name))
    };
    let copy: Object = secret.into_iter().filter(|(name, _)| is_for_pages(name)).collect();
    if copy == earlier { Ok(()) } else { write_secret(pages_id, copy).await }
}

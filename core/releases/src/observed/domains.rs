use std::collections::{BTreeMap, BTreeSet};

use portico_protocol::{Offer, widget};

use super::Probe;
use crate::{BodyId, Contract};

/// A contract only names its widgets' bodies, so a published one's domains are carried over from the
/// probe that last saw it.
pub(super) fn widget_domains(
    probe: Probe<'_>,
    offer: &Offer,
    published: Option<&Contract>,
) -> BTreeMap<BodyId, BTreeSet<String>> {
    let published = published.into_iter().flat_map(|contract| &contract.widgets);
    let known = published.filter_map(|it| probe.earlier?.widget_domains.get_key_value(&it.body));
    let offered = offer.widgets.iter().flatten().map(|(_, body)| {
        (BodyId::of(body), widget::body_domains(body).map(String::from).collect())
    });
    known.map(|(body, domains)| (body.clone(), domains.clone())).chain(offered).collect()
}

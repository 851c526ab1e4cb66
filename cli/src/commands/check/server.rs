use portico_conformance::{Incident, Report, Subject, Verdict, check_all};
use portico_ledger::VerticalPlan;
use portico_protocol::{Offer, Tool};
use portico_releases::{Adapter, Profile};
use portico_verticals::probe;
use tokio::time::Instant;

use crate::listing::SavedList;

/// One server under examination.
pub(super) struct Server {
    pub(super) profile: Profile,
    /// With the overlays applied; empty if the server is down.
    pub(super) offer: Offer,
    pub(super) saved: Option<SavedList>,
    pub(super) verdict: Verdict,
    /// Why it could not be probed.
    outage: Option<String>,
}

impl Server {
    pub(super) fn new(profile: Profile, offer: Offer, saved: Option<SavedList>) -> Self {
        let offer = profile.overlaid(&offer);
        Self { profile, offer, saved, verdict: Verdict::default(), outage: None }
    }

    pub(super) async fn probe(plan: VerticalPlan) -> Self {
        match probe(&*plan.client, Instant::now() + plan.timeout).await {
            Ok(offer) => Self::new(plan.profile, offer, None),
            Err(error) => Self {
                outage: Some(format!("it {error}")),
                ..Self::new(plan.profile, Offer::default(), None)
            },
        }
    }

    pub(super) fn report(&self, by_own_names: bool) -> Report {
        let mut report = self.verdict.report();
        if by_own_names {
            let tools = self.offer.tools.iter().zip(&self.verdict.tools);
            let withheld = tools.filter(|(_, outcome)| outcome.is_withheld());
            report.withheld_tools = withheld
                .map(|(tool, outcome)| match tool.name() {
                    "" => outcome.public_name.clone(),
                    name => name.into(),
                })
                .collect();
        }
        report
    }

    fn subject(&self) -> Subject<'_> {
        let Profile { id, namespace, rulebook, url, .. } = &self.profile;
        Subject { vertical: id, namespace, offer: &self.offer, rulebook, url: url.as_ref() }
    }

    /// What a refresh would raise besides the rules' findings.
    fn add_incidents(&mut self) {
        let Profile { id, namespace, overlays, .. } = &self.profile;
        if let Some(cause) = &self.outage {
            self.verdict.general = vec![Incident::Unreachable { cause }.on_vertical(id)];
            return;
        }
        for name in overlays.keys() {
            if !self.offer.tools.iter().map(Tool::name).any(|listed| listed == &**name) {
                let finding =
                    Incident::OverlayUnused.on_tool(id, name, &namespace.public_name(name));
                self.verdict.general.push(finding);
            }
        }
        for (tool, outcome) in self.offer.tools.iter().zip(&mut self.verdict.tools) {
            if let Err(error) = Adapter::declared_by(tool) {
                let incident = Incident::AdapterRefused { reason: &error.to_string() };
                outcome.findings.push(incident.on_tool(id, tool.name(), &outcome.public_name));
            }
        }
    }
}

pub(super) fn check_together(servers: &mut [Server]) {
    let verdicts = check_all(&Vec::from_iter(servers.iter().map(Server::subject)), &[]);
    for (server, verdict) in servers.iter_mut().zip(verdicts) {
        server.verdict = verdict;
        server.add_incidents();
    }
}

//! Decides who keeps a public name or URI that several definitions want.

use std::collections::{HashMap, HashSet};

use portico_protocol::{PublicName, VerticalId};

use crate::{
    Listed, Ruling, Subject, Verdict,
    definition::DefinitionKind,
    rules::public_name_collision::{self, RULE},
};

pub(crate) fn settle(subjects: &[Subject<'_>], published: &[Listed<'_>], verdicts: &mut [Verdict]) {
    for &kind in DefinitionKind::LISTED {
        let mut holders: HashMap<PublicName, (&VerticalId, &str)> = HashMap::new();
        if kind == DefinitionKind::Tool {
            let held = published.iter();
            holders.extend(held.map(|t| (t.definition.name().into(), (t.vertical, t.source))));
        }
        let mut claimed = HashSet::new();
        for (subject, verdict) in subjects.iter().zip(&mut *verdicts) {
            for (entry, outcome) in subject.entries(kind).into_iter().zip(outcomes(verdict, kind)) {
                // What is withheld anyway must not cost a sound namesake its place.
                if outcome.is_withheld() {
                    continue;
                }
                let name = outcome.public_name.clone();
                let claimant = (subject.vertical, entry[kind.key()].as_str().unwrap_or_default());
                let holder = *holders.entry(name.clone()).or_insert(claimant);
                if holder != claimant || !claimed.insert(name.clone()) {
                    let mut hit = public_name_collision::hit(&name, holder.0, holder.1);
                    hit.move_to(format!("/{}", kind.key()));
                    subject.record(&RULE, hit, claimant.1, outcome);
                }
            }
        }
    }
}

fn outcomes(verdict: &mut Verdict, kind: DefinitionKind) -> &mut [Ruling] {
    match kind {
        DefinitionKind::Tool => &mut verdict.tools,
        DefinitionKind::Prompt => &mut verdict.prompts,
        DefinitionKind::Resource => &mut verdict.resources,
        DefinitionKind::Template => &mut verdict.resource_templates,
        DefinitionKind::Widget => &mut [],
    }
}

use portico_protocol::VerticalId;
use portico_releases::{CandidateId, Item, ReleaseId};
use portico_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("nothing has been published here yet; run `portico refresh` first")]
    NothingPublished,
    #[error(
        "the stack's endpoint may not read what this version of Portico writes; deploy this \
         version first, or use the one that the stack runs"
    )]
    NotDeployed,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Why a command changed nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no vertical {name:?}; there are: {known}")]
    UnknownVertical { name: String, known: String },
    #[error("there is no vertical, tool, prompt or resource {name:?}{hint}")]
    UnknownName { name: String, hint: String },
    #[error("{name} is in several verticals ({verticals}); choose one with --vertical")]
    Ambiguous { name: String, verticals: String },
    #[error("{0} has never answered a refresh, so there is nothing to publish")]
    NoCandidate(VerticalId),
    #[error(
        "the candidate is no longer {named} but {current}; review it with `portico status {vertical}`"
    )]
    CandidateChanged { vertical: VerticalId, named: CandidateId, current: CandidateId },
    #[error(
        "nothing was published, since this needs --force: {0}. Add it to go ahead, or publish \
         other tools with --tool"
    )]
    NeedsForce(String),
    #[error("{name} cannot be published: {why}")]
    NotPublishable { name: String, why: String },
    #[error("{0} has no earlier release to go back to")]
    NoEarlierRelease(VerticalId),
    #[error(
        "the server of {vertical} already matches release {matches}, which came before {previous}, \
         so nothing was changed. To go back to {previous} all the same, add --to {previous}"
    )]
    AlreadyBack { vertical: VerticalId, matches: ReleaseId, previous: ReleaseId },
    #[error("{named:?} is not an earlier release of {vertical}; those are: {known}")]
    UnknownRelease { vertical: VerticalId, named: String, known: String },
    #[error("{0} accepts no calls in a previous shape, so there are none to retire")]
    NoPreviousShape(String),
    #[error("{0} cannot be suspended, only retired: it is neither a tool nor a vertical")]
    NotSuspendable(String),
    #[error(
        "the {} {} now belongs to {owner}; retire it there first",
        item.kind, item.name
    )]
    Collision { item: Item, owner: VerticalId },
}

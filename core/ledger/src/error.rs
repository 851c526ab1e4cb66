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
    #[error(
        "{who} has frozen the app, and this would change what hosts see; add --force to go ahead, \
         or `portico unfreeze` first"
    )]
    Frozen { who: String },
    #[error("the token was not made for {0:?}")]
    NotYours(String),
    #[error("only an operator can {0}")]
    OperatorOnly(String),
    #[error(
        "a token's name has up to 64 letters, digits and `_-.@`, and is not `schedule` or `deploy`"
    )]
    UnfitTokenName,
    #[error(
        "there is already a token named {0}; choose another name, or `portico revoke {0}` first"
    )]
    TokenNameTaken(String),
    #[error("there are {0} named tokens already; revoke one first")]
    TooManyTokens(usize),
    #[error("there is no token named {name:?}; there are: {known}")]
    UnknownToken { name: String, known: String },
    #[error("there is no release {0}; `portico status V` and `portico audit` have their ids")]
    NoSuchRelease(String),
    #[error("several releases start with {0}; give more of the id")]
    AmbiguousRelease(String),
    #[error("the server {0}")]
    UnfitOffer(String),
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

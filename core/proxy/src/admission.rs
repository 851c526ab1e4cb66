//! Which era a request belongs to, and whether it meets that era's demands.

use portico_protocol::{
    Era, Fault, LEGACY_VERSIONS, MODERN_VERSION, Method, Request,
    headers::{self, MirroredParam},
    meta_key,
};
use serde_json::Value;

use crate::{Context, Transport};

/// Batches were added in 2025-03-26 and removed in the next revision.
const LAST_VERSION_WITH_BATCHES: &str = "2025-03-26";
const MAX_BATCH: usize = 32;

/// The era in which a request must be answered.
pub fn era_of(request: &Request, context: &Context) -> Era {
    let header_is_modern =
        version_header(context).is_some_and(|version| !LEGACY_VERSIONS.contains(&version));
    // `initialize` negotiates in its body, whichever version a newer client puts in the header.
    let negotiates = request.method == Method::Initialize.as_str();
    let is_modern =
        request.meta(meta_key::PROTOCOL_VERSION).is_some() || (header_is_modern && !negotiates);
    if is_modern { Era::Modern } else { Era::Legacy }
}

/// The request's method, if the request meets the demands of its era.
pub fn admit(request: &Request, era: Era, context: &Context) -> Result<Method, Fault> {
    let method = Method::from_name(&request.method);
    if era == Era::Modern {
        check_modern(request, method, context)?;
    }
    let was_removed =
        era == Era::Modern && matches!(method, Some(Method::Initialize | Method::Ping));
    method.filter(|_| !was_removed).ok_or_else(|| Fault::UnknownMethod(request.method.clone()))
}

pub(crate) fn admit_batch(messages: &[Value], context: &Context) -> Result<(), Fault> {
    let problem =
        if version_header(context).is_some_and(|version| version > LAST_VERSION_WITH_BATCHES) {
            "this protocol version has no batches; send one message a request"
        } else if !(1..=MAX_BATCH).contains(&messages.len()) {
            "a batch holds 1 to 32 messages"
        } else if messages.iter().any(|message| message["method"] == Method::Initialize.as_str()) {
            "initialize cannot be part of a batch"
        } else {
            return Ok(());
        };
    Err(Fault::InvalidRequest(problem))
}

/// In the order that the conformance suite expects: `_meta`, then headers, then the version.
fn check_modern(request: &Request, method: Option<Method>, context: &Context) -> Result<(), Fault> {
    let Some(version) = request.meta(meta_key::PROTOCOL_VERSION).and_then(Value::as_str) else {
        return Err(match version_header(context) {
            Some(requested) if requested != MODERN_VERSION => {
                Fault::UnsupportedVersion { requested: requested.into() }
            }
            _ => Fault::MissingMeta(meta_key::PROTOCOL_VERSION),
        });
    };
    if !request.meta(meta_key::CLIENT_CAPABILITIES).is_some_and(Value::is_object) {
        return Err(Fault::MissingMeta(meta_key::CLIENT_CAPABILITIES));
    }
    check_header(context, headers::PROTOCOL_VERSION, version)?;
    check_header(context, headers::METHOD, &request.method)?;
    if let Some(target) =
        method.and_then(Method::target_param).and_then(|param| request.params.get(param)?.as_str())
    {
        check_header(context, headers::NAME, target)?;
    }
    if version == MODERN_VERSION {
        Ok(())
    } else {
        Err(Fault::UnsupportedVersion { requested: version.into() })
    }
}

pub(crate) fn check_param(context: &Context, param: &MirroredParam) -> Result<(), Fault> {
    let agrees = param.value.is_some().then_some(|sent: &str| param.agrees_with(sent));
    check_agreement(context, &param.header, agrees)
}

fn check_header(context: &Context, header: &str, in_body: &str) -> Result<(), Fault> {
    check_agreement(context, header, Some(|sent: &str| sent == in_body))
}

/// A router may have acted on the header, so it must say what the body says, if that says anything.
fn check_agreement(
    context: &Context,
    header: &str,
    agrees: Option<impl Fn(&str) -> bool>,
) -> Result<(), Fault> {
    if context.transport != Transport::Http {
        return Ok(());
    }
    let problem = match (context.header(header).map(headers::decode_value), agrees) {
        (None, None) => return Ok(()),
        (Some(Some(sent)), Some(agrees)) if agrees(&sent) => return Ok(()),
        (None, Some(_)) => "is missing",
        (Some(None), _) => "is not valid base64",
        (Some(Some(_)), _) => "does not match the body",
    };
    Err(Fault::HeaderMismatch { header: header.into(), problem })
}

fn version_header(context: &Context) -> Option<&str> {
    context.header(headers::PROTOCOL_VERSION)
}

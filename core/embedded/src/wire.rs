//! DynamoDB's HTTP protocol.
//!
//! dynoxide has a server of its own, but that lets any web page read and write (it answers every
//! CORS preflight), and it commits a batch item by item.

use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use dynoxide::{
    Database, DynoxideError, ImportOptions,
    actions::{
        batch_write_item::{BatchWriteItemRequest, BatchWriteItemResponse},
        transact_write_items::{TransactWriteItemsRequest, TransactWriteItemsResponse},
    },
    types::{Item, MAX_ITEM_SIZE, item_size},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::database::SharedDatabase;

const MAX_REQUEST_BYTES: usize = 16 * 1024 * 1024;
const MAX_BATCH_ITEMS: usize = 25;

pub(crate) fn router(path: &str, database: Arc<SharedDatabase>) -> Router {
    Router::new()
        .route(&format!("{path}/"), get(async || "Portico's embedded DynamoDB\n").post(answer))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .with_state(database)
}

async fn answer(
    State(database): State<Arc<SharedDatabase>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    // A browser names its origin on every POST; an SDK never does.
    if headers.contains_key(header::ORIGIN) {
        return (StatusCode::FORBIDDEN, "Web pages may not use the store.\n").into_response();
    }
    let target = headers.get("x-amz-target").and_then(|target| target.to_str().ok());
    let operation = target.and_then(|target| target.strip_prefix("DynamoDB_20120810."));
    let (status, json) = match dispatch(&database, operation.unwrap_or_default(), &body) {
        Ok(json) => (StatusCode::OK, json),
        Err(error) => (
            StatusCode::from_u16(error.status_code()).unwrap_or(StatusCode::BAD_REQUEST),
            error.to_json(),
        ),
    };
    (status, [(header::CONTENT_TYPE, "application/x-amz-json-1.0")], json).into_response()
}

fn dispatch(shared: &SharedDatabase, operation: &str, body: &[u8]) -> dynoxide::Result<String> {
    macro_rules! read {
        ($action:path) => {
            run(body, |request| $action(shared.reader(), request))
        };
    }
    macro_rules! write {
        ($action:path) => {
            run(body, |request| shared.write(|database| $action(database, request)))
        };
    }
    match operation {
        "BatchGetItem" => read!(Database::batch_get_item),
        "DescribeTable" => read!(Database::describe_table),
        "DescribeTimeToLive" => read!(Database::describe_time_to_live),
        "GetItem" => read!(Database::get_item),
        "ListTables" => read!(Database::list_tables),
        "Query" => read!(Database::query),
        "Scan" => read!(Database::scan),
        "BatchWriteItem" => write!(batch_write),
        "CreateTable" => write!(Database::create_table),
        "DeleteItem" => write!(Database::delete_item),
        "DeleteTable" => write!(Database::delete_table),
        "PutItem" => write!(Database::put_item),
        "TransactGetItems" => write!(Database::transact_get_items),
        "TransactWriteItems" => write!(transact_write),
        "UpdateItem" => write!(Database::update_item),
        "UpdateTimeToLive" => write!(Database::update_time_to_live),
        _ => Err(DynoxideError::ValidationException(format!(
            "the embedded store has no operation `{operation}`"
        ))),
    }
}

fn run<Request: DeserializeOwned, Reply: Serialize>(
    body: &[u8],
    action: impl FnOnce(Request) -> dynoxide::Result<Reply>,
) -> dynoxide::Result<String> {
    let request = serde_json::from_slice(body)
        .map_err(|error| DynoxideError::ValidationException(error.to_string()))?;
    serde_json::to_string(&action(request)?)
        .map_err(|error| DynoxideError::InternalServerError(error.to_string()))
}

/// The SDK sends a token with every transaction. With `-` a client asks for none to be remembered.
fn transact_write(
    database: &Database,
    mut request: TransactWriteItemsRequest,
) -> dynoxide::Result<TransactWriteItemsResponse> {
    request.client_request_token.take_if(|token| token == "-");
    database.transact_write_items(request)
}

/// Commits a batch of plain puts as one transaction. Any other batch, and so every batch that
/// DynamoDB would refuse, takes dynoxide's own path.
fn batch_write(
    database: &Database,
    request: BatchWriteItemRequest,
) -> dynoxide::Result<BatchWriteItemResponse> {
    if !is_plain_puts(&request) {
        return database.batch_write_item(request);
    }
    for (table, writes) in request.request_items {
        let items = writes.into_iter().filter_map(|write| Some(write.put_request?.item));
        database.import_items(&table, items.collect(), ImportOptions::default())?;
    }
    Ok(BatchWriteItemResponse::default())
}

fn is_plain_puts(request: &BatchWriteItemRequest) -> bool {
    let writes = request.request_items.values().flatten();
    let items: Option<Vec<&Item>> =
        writes.map(|write| write.put_request.as_ref().map(|put| &put.item)).collect();
    let Some(items) = items else { return false };
    let keys: Vec<_> = items.iter().map(|item| (item.get("pk"), item.get("sk"))).collect();
    (1..=MAX_BATCH_ITEMS).contains(&items.len())
        && items.iter().all(|item| item_size(item) <= MAX_ITEM_SIZE)
        && keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key))
}

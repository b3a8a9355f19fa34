//! The API's error envelope, and request bodies that fail with it.

use axum::{
    Json,
    extract::{FromRequest, Request},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;
pub type Answer = Result<Json<Value>>;

#[derive(Debug)]
pub struct Error {
    code: &'static str,
    message: String,
}

impl Error {
    pub fn new(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new("INVALID_REQUEST", message)
    }

    pub fn node(message: impl ToString) -> Self {
        Self::new("RPC_ERROR", message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, action) = match self.code {
            "REFUND_CONFIRMING" => (StatusCode::CONFLICT, "WAIT"),
            "RPC_ERROR" => (StatusCode::BAD_GATEWAY, "RETRY_LATER"),
            // P2Flux gives this action for a revert too, though a revert is final.
            "TRANSACTION_NOT_FOUND" | "TRANSACTION_REVERTED" => {
                (StatusCode::BAD_REQUEST, "RETRY_LATER")
            }
            _ => (StatusCode::BAD_REQUEST, "INVALID_REQUEST"),
        };
        let body = json!({ "error": self.code, "action": action, "message": self.message });
        (status, Json(body)).into_response()
    }
}

pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(rejection) => Err(Error::invalid(rejection.body_text())),
        }
    }
}

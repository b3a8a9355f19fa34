//! Asks the network's API what the token says.

use super::Flow;
use crate::{
    host,
    journal::Record,
    refund::{
        api,
        json::Json,
        notice::{Code, Notice},
        terms::SignedTerms,
        text,
    },
};
use std::rc::Rc;

impl Flow {
    pub(super) async fn resolve(self: Rc<Self>) {
        let Some(token) = &self.token else { return };
        let url = text::join(&[&self.chain.network.api_url, api::RESOLVE_PATH]);
        let request = Json::object().with("refund_token", token.secret());
        loop {
            let cause = match host::post(&*self.host, &url, &request).await {
                Ok((status, body)) => match api::passing_fault(status, &body) {
                    None => return self.take_terms(&body),
                    Some(cause) => cause,
                },
                Err(cause) => cause,
            };
            self.edit().signed =
                Err(cause.with(&text::host_of(&url)).causing(Code::ApiUnavailable));
            self.until_retry().await;
            self.edit().signed = Err(Code::Resolving.into());
        }
    }

    fn take_terms(self: &Rc<Self>, answer: &Json) {
        let mut facts = self.edit();
        let signed: Result<_, Notice> = match api::error_code(answer) {
            "" => SignedTerms::from_resolve(answer, &self.chain.network, &facts.merchants),
            "INVALID_REFUND_TOKEN" => Err(Code::TokenInvalid.into()),
            "REFUND_TOKEN_EXPIRED" => Err(Code::TokenExpired.into()),
            code => Err(Code::ApiRefused.with(code)),
        };
        match signed {
            Ok(signed) => {
                let record = Record::new(&facts.id, signed.terms());
                facts.follow(record);
                facts.signed = Ok(signed);
                self.reread();
            }
            Err(refusal) => facts.refusal = Some(refusal),
        }
    }
}

//! Polls the verifier, P2Flux's or the shop's, about the one transfer that is this refund.

use super::{Flow, facts::Facts, sync::Job};
use crate::{
    host::{self, backoff_ms},
    journal::{Change, Outcome, Record},
    refund::{
        api::{self, Verdict},
        json::Json,
        notice::{Code, Notice},
        terms::Terms,
        text,
    },
};
use alloy_primitives::B256;
use std::rc::Rc;

const MAX_FAULTS: u32 = 4;
/// How long a verifier may lag behind a chain that shows the transfer.
const PATIENCE_MS: u64 = 120_000;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Question {
    tx_hash: B256,
    /// Whether a log has proved the transfer.
    is_proved: bool,
}

impl Facts {
    /// The wallet's hash may be wrong or old, so it is asked about only while no node can tell.
    fn question(&self) -> Option<Question> {
        let own = self.own().filter(|_| self.shop.has_verifier())?;
        let is_proved = own.credit.is_some();
        (is_proved || self.watch.fault.is_some()).then_some(())?;
        Some(Question { tx_hash: own.tx_hash()?, is_proved })
    }

    /// A verdict is lost if the credit that it was about could not be saved first.
    fn lacks_verdict(&self, question: Question) -> bool {
        let has_none = |own: &Record| !own.is_verified() && own.mismatch != Some(question.tx_hash);
        question.is_proved && self.verifier_fault.is_none() && self.own().is_some_and(has_none)
    }

    fn take_verdict(&mut self, Question { tx_hash, is_proved }: Question, verdict: &Verdict) {
        let attempts = self.own().map_or(&[][..], |own| &own.attempts);
        let attempt = attempts.iter().find(|attempt| attempt.tx_hash == Some(tx_hash));
        self.note(match (verdict, attempt) {
            // The verifier accepts any matching transfer, last month's included.
            (Verdict::Refunded { block: None }, _) if !is_proved => return,
            (Verdict::Refunded { block: Some(block) }, Some(attempt))
                if !is_proved && *block <= attempt.anchor =>
            {
                Change::Outcome { key: attempt.key, outcome: Outcome::Unusable, tx_hash: None }
            }
            _ => Change::Verdict { tx_hash, accepted: *verdict != Verdict::Mismatch },
        });
    }
}

impl Flow {
    pub(super) async fn verify(self: Rc<Self>) {
        loop {
            self.until(|facts| facts.question().is_some()).await;
            let (question, terms) = (self.facts().question(), self.facts().terms());
            let (Some(question), Some(terms)) = (question, terms) else { return };
            let fault = self.poll_verifier(question, &terms).await;
            self.edit().verifier_fault = fault;
            let retries = self.facts().retries;
            self.sync(Job::Save).await;
            let is_due = move |facts: &Facts| {
                facts.question() != Some(question)
                    || facts.retries != retries
                    || facts.lacks_verdict(question)
            };
            self.until(is_due).await;
            self.edit().verifier_fault = None;
        }
    }

    /// Ends with a verdict, with a new question, or with the reason for giving up.
    async fn poll_verifier(self: &Rc<Self>, question: Question, terms: &Terms) -> Option<Notice> {
        let (mut asked, mut faults, mut waited_ms) = (0, 0, 0);
        while self.facts().question() == Some(question) {
            let (verdict, retry_after_ms) = self.ask_verifier(&question.tx_hash, terms).await;
            if self.facts().question() != Some(question) {
                break;
            }
            let fault = match &verdict {
                Verdict::Refused(code) => return Some(Code::VerifierRefused.with(code)),
                Verdict::Fault(cause) => Notice::from(*cause).causing(Code::VerifierUnavailable),
                Verdict::NotYet => Code::VerifierSlow.into(),
                _ => {
                    self.edit().take_verdict(question, &verdict);
                    break;
                }
            };
            faults = if verdict == Verdict::NotYet { 0 } else { faults + 1 };
            let pause_ms = backoff_ms(&*self.host, asked, 500, 15_000).max(retry_after_ms);
            (asked, waited_ms) = (asked + 1, waited_ms + pause_ms);
            if question.is_proved && (faults >= MAX_FAULTS || waited_ms > PATIENCE_MS) {
                return Some(fault);
            }
            let pause = self.host.sleep(pause_ms);
            if question.is_proved && verdict == Verdict::NotYet {
                // It settles when we do, so asking sooner would only load it.
                let settled = self.until(|facts| facts.own().is_none_or(|own| own.settled));
                self.sleep_unless(10_000, settled).await;
            }
            pause.await;
        }
        None
    }

    async fn ask_verifier(&self, tx_hash: &B256, terms: &Terms) -> (Verdict, u64) {
        let reply = if self.facts().shop.verifies {
            match self.call_shop("verify", &tx_hash.into()).await {
                Some(Ok(body)) => Ok((200, body)),
                // P2Flux's SDKs throw the API's errors.
                Some(Err(thrown)) => match Verdict::read(200, &thrown, terms, tx_hash) {
                    Verdict::NotYet | Verdict::Mismatch | Verdict::Fault(Code::RateLimited) => {
                        Ok((200, thrown))
                    }
                    _ => Err(Code::ServerError),
                },
                None => Err(Code::TimedOut),
            }
        } else {
            let request = Json::object()
                .with("intent", self.facts().shop.intent.as_str())
                .with("tx_hash", self.facts().shop.payment.as_ref())
                .with("refund_amount", terms.amount)
                .with("refund_tx_hash", tx_hash);
            let url = text::join(&[&self.chain.network.api_url, api::VERIFY_PATH]);
            host::post(&*self.host, &url, &request).await
        };
        match reply {
            Ok((status, body)) => {
                (Verdict::read(status, &body, terms, tx_hash), api::retry_after_ms(&body))
            }
            Err(cause) => (Verdict::Fault(cause), 0),
        }
    }
}

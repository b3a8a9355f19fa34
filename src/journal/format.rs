//! Records to and from their stored form. `tests/fixtures/journal-v1.json` is a sample.

use super::{Attempt, Outcome, Record, Route};
use crate::refund::{
    erc20::{Transfer, TransferId},
    json::Json,
    terms::Terms,
    text,
};

pub const VERSION: u64 = 1;

/// Equal refunds look the same on chain, so they are read and written together.
pub fn group_key(terms: &Terms) -> String {
    let (merchant, payer) =
        (text::hex(terms.merchant.as_slice()), text::hex(terms.payer.as_slice()));
    let chain = text::number(terms.chain_id);
    text::join(&[&chain, ":", &merchant, ":", &payer, ":", &terms.amount.units()])
}

/// All or nothing: a record that lost an attempt in reading would permit a second payment.
fn read_all<T>(list: &Json, read: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    let mut all = Vec::new();
    for item in list.items() {
        all.push(read(item)?);
    }
    list.is_list().then_some(all)
}

impl Record {
    /// `None` for a damaged record, or one from a later release.
    pub fn read(json: &Json) -> Option<Self> {
        (json.get("version").integer()? == VERSION).then_some(())?;
        let terms = Terms::read(json.get("terms")).ok()?;
        let credit = json.get("credit");
        Some(Self {
            id: json.get("id").text().into(),
            same_as: json.get("same_as").text().into(),
            reference: json.get("reference").text().into(),
            payment: json.get("payment").hash(),
            attempts: read_all(json.get("attempts"), read_attempt)?,
            cursor: json.get("cursor").integer()?,
            other_senders: read_all(json.get("other_senders"), Json::address)?,
            credit: if credit.is_null() { None } else { Some(read_transfer(credit, &terms)?) },
            settled: json.get("settled").is_true(),
            strays: read_all(json.get("strays"), |stray| read_transfer(stray, &terms))?,
            different: read_all(json.get("different"), |id| Some(id.text().into()))?,
            verified: json.get("verified").hash(),
            mismatch: json.get("mismatch").hash(),
            terms,
        })
    }

    pub fn to_json(&self) -> Json {
        Json::object()
            .with("version", VERSION)
            .with("id", self.id.as_str())
            .with("group", group_key(&self.terms))
            .with("same_as", self.same_as.as_str())
            .with("terms", self.terms.to_json())
            .with("reference", self.reference.as_str())
            .with("payment", self.payment.as_ref())
            .with("attempts", Json::list_of(&self.attempts, write_attempt))
            .with("cursor", self.cursor)
            .with("other_senders", Json::list_of(&self.other_senders, |sender| sender.into()))
            .with("credit", self.credit.as_ref().map(write_transfer))
            .with("settled", self.settled)
            .with("strays", Json::list_of(&self.strays, write_transfer))
            .with("different", Json::list_of(&self.different, |id| id.as_str().into()))
            .with("verified", self.verified.as_ref())
            .with("mismatch", self.mismatch.as_ref())
    }
}

fn read_attempt(json: &Json) -> Option<Attempt> {
    Some(Attempt {
        key: json.get("key").integer()?,
        route: Route::from_name(json.get("route").text())?,
        at: json.get("at").integer()?,
        anchor: json.get("anchor").integer()?,
        outcome: Outcome::from_name(json.get("outcome").text())?,
        outcome_at: json.get("outcome_at").integer()?,
        tx_hash: json.get("tx_hash").hash(),
        nonce: json.get("nonce").integer(),
    })
}

fn write_attempt(attempt: &Attempt) -> Json {
    Json::object()
        .with("key", attempt.key)
        .with("route", attempt.route.name())
        .with("at", attempt.at)
        .with("anchor", attempt.anchor)
        .with("outcome", attempt.outcome.name())
        .with("outcome_at", attempt.outcome_at)
        .with("tx_hash", attempt.tx_hash.as_ref())
        .with("nonce", attempt.nonce)
}

fn read_transfer(json: &Json, terms: &Terms) -> Option<Transfer> {
    Some(Transfer {
        id: TransferId {
            tx_hash: json.get("tx_hash").hash()?,
            ordinal: json.get("ordinal").integer()?,
        },
        log_index: json.get("log_index").integer()?,
        block: json.get("block").integer()?,
        block_hash: json.get("block_hash").hash()?,
        time: json.get("time").integer(),
        from: json.get("from").address()?,
        to: terms.payer,
        amount: terms.amount,
    })
}

fn write_transfer(transfer: &Transfer) -> Json {
    Json::object()
        .with("tx_hash", &transfer.id.tx_hash)
        .with("ordinal", transfer.id.ordinal)
        .with("log_index", transfer.log_index)
        .with("block", transfer.block)
        .with("block_hash", &transfer.block_hash)
        .with("time", transfer.time)
        .with("from", &transfer.from)
}

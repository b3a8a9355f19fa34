//! The shop's orders and callbacks, and P2Flux's API behind them.

use crate::{
    chain::{FINAL_DEPTH, Log, REFUND, time_of},
    faults::Fault,
    rpc::words,
    tab::Tab,
    world::*,
};
use alloy_primitives::{B256, keccak256};
use std::rc::Rc;
use usdc_refund::{
    host::{Reply, Task},
    refund::{amount::Amount, json::Json, notice::Code, token::RefundToken},
};

const PRICE: Amount = Amount(6_000_000);
const TOKEN_SECONDS: u64 = 900;

/// What the shop tells a page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Integration {
    pub names_payment: bool,
    pub gives_intent: bool,
    pub verifies: bool,
    pub locks: bool,
    /// Whether all this arrives in a `hello`.
    pub is_popup: bool,
}

impl Integration {
    pub fn add_to(self, options: Json, world: &World, order: usize) -> Json {
        let settlement = Json::object()
            .with("txHash", &world.payments.borrow()[order])
            .with("intent", self.gives_intent.then_some("p2f1.intent"));
        options
            .with("reference", format!("Order {order}"))
            .with("settlement", self.names_payment.then_some(settlement))
            .with("verify", self.verifies)
            .with("beforeSend", self.locks)
    }
}

pub fn payment_event() -> Json {
    let event = keccak256("SponsoredPaid(bytes32,address,address,uint256,uint256,uint256,uint256)");
    let topics = Json::list().and(&event).and(&B256::ZERO);
    Json::object()
        .with("address", "0x95E18ec05D4282acB3aab7aD60325bA4EEeEa8df")
        .with("topics", topics.and(&MERCHANT.into_word()).and(&PAYER.into_word()))
        .with("data", words(&[PRICE.0, 0, 0, 0]))
}

fn error(code: &str) -> Json {
    Json::object().with("error", code)
}

impl World {
    /// A paid order, equal to every other.
    pub fn new_order(&self) -> usize {
        let payment = Log { from: PAYER, to: MERCHANT, amount: PRICE, ..REFUND };
        let hash = self.add_past(self.dice.between(30_000, 90_000), vec![payment], None);
        self.payments.borrow_mut().push(hash);
        self.payments.borrow().len() - 1
    }

    pub fn prepare(&self, order: usize) -> Token {
        let text = format!("p2refund1.{SECRET}{}", self.tokens.borrow().len());
        let id = RefundToken::new(&text).unwrap().refund_id();
        let token = Token { text, id, order, expires_at: time_of(self.head()) + TOKEN_SECONDS };
        self.tokens.borrow_mut().push(token.clone());
        token
    }

    pub fn ask_api(&self, tab: &Tab, url: &str, body: &Json) -> Option<Reply> {
        let (status, body) = match url {
            "https://api.p2flux.com/v1/refunds/verify" => {
                (200, Ok(self.verdict(body.get("refund_tx_hash"))))
            }
            "https://api.p2flux.com/v1/refunds/resolve" if self.strikes(Fault::ApiFails) => {
                // The worst of errors quotes the request.
                let echo = Ok(error(&tab.token.text).with("message", body.clone()));
                self.dice.pick(&[Some((500, echo)), Some((200, Err(Code::NotJson))), None])?
            }
            "https://api.p2flux.com/v1/refunds/resolve" => (200, Ok(self.resolve(tab))),
            _ => panic!("a request to {url}"),
        };
        Some(Reply { status, body })
    }

    fn resolve(&self, tab: &Tab) -> Json {
        if tab.token.expires_at <= time_of(self.head()) {
            return error("REFUND_TOKEN_EXPIRED");
        }
        // Only a page that knows the payment can see through this.
        let can_check = tab.shop.names_payment && !tab.shop.is_popup;
        tab.is_misled.set(can_check && self.strikes(Fault::ApiRedirects));
        Json::object()
            .with("chain_id", CHAIN_ID)
            .with("token", &USDC)
            .with("merchant", &MERCHANT)
            .with("payer", if tab.is_misled.get() { &STRANGER } else { &PAYER })
            .with("amount", "2.50")
            .with("amount_units", AMOUNT)
            .with("expires_at", tab.token.expires_at)
    }

    /// Like the real verifier, it accepts any settled matching transfer, however old.
    fn verdict(&self, hash: &Json) -> Json {
        if self.strikes(Fault::VerifierFails) {
            return error(self.dice.pick(&["RPC_ERROR", "RATE_LIMITED", ""]))
                .with("retry_after", 2);
        } else if self.strikes(Fault::VerifierRefuses) {
            return error("INVALID_INTENT");
        }
        let chain = self.chain.borrow();
        let refunded = Json::object().with("status", "REFUNDED").with("refund_amount", AMOUNT);
        match chain.find(&hash.hash().unwrap()).and_then(|tx| Some((tx, tx.block?))) {
            _ if self.strikes(Fault::VerifierConfused) => {
                let block = self.head();
                refunded.with("refund_tx_hash", &B256::repeat_byte(7)).with("block_number", block)
            }
            None => error("TRANSACTION_NOT_FOUND"),
            Some((tx, _)) if tx.reverts => error("TRANSACTION_REVERTED"),
            Some((tx, _)) if !tx.refunds() => error("REFUND_TRANSACTION_MISMATCH"),
            Some((_, block)) if block + FINAL_DEPTH > self.head() => error("REFUND_CONFIRMING"),
            Some((tx, block)) => {
                self.verified.borrow_mut().push(tx.hash);
                let block = (!self.strikes(Fault::VerifierOmitsBlock)).then_some(block);
                refunded.with("refund_tx_hash", &tx.hash).with("block_number", block)
            }
        }
    }

    pub fn ask_shop(&self, tab: Rc<Tab>, name: &str, argument: &Json) -> Task<Result<Json, Json>> {
        let answer = match name {
            _ if self.strikes(Fault::ShopSilent) => return Box::pin(std::future::pending()),
            _ if self.strikes(Fault::ShopFails) => Err("Failed to fetch".into()),
            "verify" => Ok(self.verdict(argument)),
            _ => Ok((!self.strikes(Fault::ShopDeclines)).into()),
        };
        let (low_ms, high_ms) =
            if self.strikes(Fault::ShopSlow) { (4_000, 29_000) } else { (20, 200) };
        let (pause, asked_ms) = (self.pause(low_ms, high_ms), self.clock.now());
        Box::pin(async move {
            pause.await;
            if answer == Ok(true.into()) {
                tab.note_check(asked_ms, |checks| checks.locked_ms = Some(tab.world.clock.now()));
            }
            answer
        })
    }
}

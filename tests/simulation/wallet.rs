//! The wallet, a Safe's signers and a phone: what they do with a request, and what they say they did.

use crate::{
    chain::{Log, REFUND, Tx},
    faults::Fault,
    tab::Tab,
    trace,
    world::*,
};
use alloy_primitives::{Address, B256};
use std::{cell::Cell, future::pending, rc::Rc};
use usdc_refund::{
    flow::Event,
    host::Task,
    refund::{amount::Amount, json::Json},
};

type Answer = Result<Json, Json>;

#[derive(Default)]
pub struct Wallet {
    pub is_safe: Cell<bool>,
    pub on_other_account: Cell<bool>,
    pub on_other_chain: Cell<bool>,
}

impl Wallet {
    fn account(&self) -> Address {
        if self.on_other_account.get() { OTHER_ACCOUNT } else { MERCHANT }
    }
}

fn error(code: f64) -> Answer {
    Err(Json::object().with("code", Json::Number(code)))
}

impl World {
    pub fn ask_wallet(self: &Rc<Self>, tab: Rc<Tab>, request: &Json) -> Task<Answer> {
        let (wallet, method) = (&self.wallet, request.get("method").text());
        let answer = match method {
            "eth_sendTransaction" => {
                let send = self.check_request(&tab, request.get("params").at(0));
                return self.clock.detach(self.clone().prompt(send));
            }
            _ if self.strikes(Fault::WalletReadFails) => match self.dice.chance(50) {
                true => return Box::pin(pending()),
                false => error(-32002.0),
            },
            "eth_accounts" => Ok(Json::list().and(&wallet.account())),
            "eth_chainId" => Ok((CHAIN_ID + u64::from(wallet.on_other_chain.get())).into()),
            "eth_requestAccounts" => {
                wallet.on_other_account.set(false);
                Ok(Json::list().and(&MERCHANT))
            }
            "wallet_switchEthereumChain" | "wallet_addEthereumChain" => {
                wallet.on_other_chain.set(false);
                Ok(Json::Null)
            }
            _ => panic!("the wallet was asked for {method}"),
        };
        tab.note_check(self.clock.now(), |checks| {
            checks.saw_merchant |= answer == Ok(Json::list().and(&MERCHANT));
            checks.saw_base |= answer == Ok(CHAIN_ID.into());
        });
        let pause = self.pause(1, 40);
        Box::pin(async {
            pause.await;
            answer
        })
    }

    pub fn move_wallet(&self, setting: &Cell<bool>) {
        setting.set(true);
        if !self.strikes(Fault::NoWalletEvent) {
            self.open_tabs().iter().for_each(|tab| tab.tell_after(5, Event::WalletChanged));
        }
    }

    async fn prompt(self: Rc<Self>, send: usize) -> Answer {
        self.pause(200, if self.strikes(Fault::PromptLingers) { 120_000 } else { 1_500 }).await;
        if self.strikes(Fault::AccountChanges) {
            self.move_wallet(&self.wallet.on_other_account);
        } else if self.strikes(Fault::ChainChanges) {
            self.move_wallet(&self.wallet.on_other_chain);
        }
        self.pause(50, 300).await;
        let unsent = match () {
            () if self.strikes(Fault::Declines) => Some(error(4001.0)),
            () if self.strikes(Fault::FailsUnsent) => Some(error(-32603.0)),
            () if self.wallet.on_other_chain.get() => Some(Ok((&self.unknown_hash()).into())),
            () => None,
        };
        let answer = if let Some(answer) = unsent {
            self.sends.borrow_mut()[send].is_held = false;
            answer
        } else {
            if self.strikes(Fault::Outage) {
                self.outage_until.set(self.clock.now() + self.dice.between(10_000, 60_000));
            }
            self.approve(send).await
        };
        trace!(self, "wallet: send {send} is answered with {answer:?}");
        let is_refusal = answer == error(4001.0) || answer == error(5000.0);
        self.sends.borrow_mut()[send].is_waived |= is_refusal;
        answer
    }

    async fn approve(self: &Rc<Self>, send: usize) -> Answer {
        let lie = match () {
            () if self.strikes(Fault::RefusesButSends) => {
                Some(error(self.dice.pick(&[4001.0, 5000.0])))
            }
            () if self.strikes(Fault::FailsButSends) => {
                Some(self.dice.pick(&[error(-32603.0), Err("already known".into())]))
            }
            () if self.strikes(Fault::OldHash) => Some(Ok((&self.old_hash()).into())),
            () if self.strikes(Fault::NoHash) => {
                Some(Ok(self.dice.pick(&[Json::Null, "0x".into(), (&B256::ZERO).into()])))
            }
            () if self.wallet.is_safe.get() || self.strikes(Fault::WrongHash) => {
                Some(Ok((&self.unknown_hash()).into()))
            }
            () => None,
        };
        let account = self.wallet.account();
        let answer = match lie {
            Some(lie) if self.strikes(Fault::SendsLate) => {
                self.send_later(send, account, self.dice.pick(&[5_000, 20_000, 200_000]));
                lie
            }
            _ => {
                let hash = self.broadcast(send, account);
                lie.unwrap_or(Ok((&hash).into()))
            }
        };
        if self.strikes(Fault::NeverAnswers) {
            pending::<()>().await;
        } else if self.strikes(Fault::AnswersLate) {
            self.pause(2_000, 100_000).await;
        }
        answer
    }

    fn unknown_hash(&self) -> B256 {
        self.chain.borrow_mut().new_hash()
    }

    /// An earlier attempt's hash, or an old refund's; failing those, the payment's.
    fn old_hash(&self) -> B256 {
        let (chain, journal) = (self.chain.borrow(), self.journal.borrow());
        let attempts = journal.records.iter().flat_map(|record| &record.attempts);
        let past = chain.txs.iter().filter(|tx| tx.refunds() && tx.mined_ms == 0);
        let hashes = past.map(|tx| tx.hash).chain(attempts.filter_map(|attempt| attempt.tx_hash));
        let hashes: Vec<_> = hashes.collect();
        if hashes.is_empty() { self.payments.borrow()[0] } else { self.dice.pick(&hashes) }
    }

    /// The signers or the phone take their time, and tell the page nothing.
    pub fn take_hand_off(self: &Rc<Self>, send: usize) {
        if !self.strikes(Fault::HandOffAbandoned) {
            self.send_later(send, MERCHANT, self.dice.pick(&[4_000, 4_000, 30_000, 3_000_000]));
        }
    }

    fn send_later(self: &Rc<Self>, send: usize, account: Address, latest_ms: u64) {
        let world = self.clone();
        self.spawn(async move {
            world.pause(latest_ms / 4, latest_ms).await;
            world.broadcast(send, account);
        });
    }

    fn broadcast(self: &Rc<Self>, send: usize, account: Address) -> B256 {
        let is_relayed = self.wallet.is_safe.get() || self.strikes(Fault::Bundled);
        let from = if is_relayed { STRANGER } else { account };
        // A relayer's fee is a second transfer from the merchant.
        let fee = is_relayed.then_some(Log { to: STRANGER, amount: Amount(900), ..REFUND });
        let mut tx = Tx {
            from,
            nonce: self.chain.borrow().next_nonce(from),
            is_direct: !is_relayed,
            logs: fee.into_iter().chain([Log { from: account, ..REFUND }]).collect(),
            is_visible: !self.strikes(Fault::Invisible),
            order: Some(self.sends.borrow()[send].token.order),
            send: Some(send),
            ..Tx::default()
        };
        let runs_again = is_relayed && self.strikes(Fault::BundleFailsFirst);
        if runs_again {
            (tx.logs, tx.reverts) = (vec![], self.dice.chance(50));
            self.send_later(send, account, 30_000);
        }
        tx.reverts |= tx.is_direct && self.strikes(Fault::Reverts);
        self.sends.borrow_mut()[send].is_held = runs_again;
        let index = self.chain.borrow_mut().add(tx);
        self.spawn(self.clone().travel(index));
        let hash = self.chain.borrow().txs[index].hash;
        trace!(self, "wallet: send {send} is broadcast as {hash:#}");
        hash
    }

    /// From the pool into a block, unless something takes its place.
    async fn travel(self: Rc<Self>, mut index: usize) {
        self.pause(50, if self.strikes(Fault::Stuck) { 40_000 } else { 400 }).await;
        let tx = self.chain.borrow().txs[index].clone();
        if tx.is_direct && tx.block.is_none() {
            if self.strikes(Fault::Dropped) {
                let tx = &mut self.chain.borrow_mut().txs[index];
                return (tx.is_dropped, tx.is_visible) = (true, false);
            }
            let is_cancelled = self.strikes(Fault::Cancelled);
            if is_cancelled || self.strikes(Fault::SpedUp) {
                self.pause(300, 3_000).await;
                let logs = if is_cancelled { vec![] } else { tx.logs.clone() };
                let mut chain = self.chain.borrow_mut();
                chain.txs[index].is_visible = false;
                let rival = chain.add(Tx { logs, is_direct: !is_cancelled, ..tx.clone() });
                index = if self.dice.chance(15) { index } else { rival };
            }
        }
        self.mine(index);
        if self.strikes(Fault::PaysTwice) {
            self.pause(500, 20_000).await;
            // The wallet's own doing, and so no attempt's.
            self.transfer_by_hand(tx.logs, None);
        }
    }

    pub fn transfer_by_hand(self: &Rc<Self>, logs: Vec<Log>, order: Option<usize>) {
        let nonce = self.chain.borrow().next_nonce(STRANGER);
        let tx = Tx { from: STRANGER, nonce, logs, order, ..Tx::default() };
        let index = self.chain.borrow_mut().add(tx);
        self.mine(index);
    }
}

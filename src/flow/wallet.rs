//! Connects a wallet, and keeps track of its account and chain. Nothing here sends.

use super::{Flow, WalletInfo, facts::Facts, sync::Job};
use crate::{
    host::{Task, within},
    journal::{Change, Outcome, Route},
    refund::{
        json::Json,
        notice::{Code, Notice},
        text,
    },
};
use alloy_primitives::Address;
use std::rc::Rc;

const READ_DEADLINE_MS: u64 = 5_000;
const PROMPT_DEADLINE_MS: u64 = 120_000;
/// A switch can resolve before the chain has changed, and fire no event.
const SWITCH_READS: u32 = 10;
const SWITCH_READ_EVERY_MS: u64 = 300;

/// EIP-1193's, and WalletConnect's.
pub(super) const REFUSAL_CODES: &[i32] = &[4001, 5000];
const BUSY_CODES: &[i32] = &[-32002, -32001];

#[derive(Default)]
pub(super) struct Wallet {
    pub offered: Vec<WalletInfo>,
    pub chosen: Option<String>,
    pub account: Option<Address>,
    chain_id: Option<u64>,
    connecting: bool,
    fault: Option<Notice>,
    /// Counts what makes a read stale, and what makes a connection attempt stale.
    changes: u32,
    connects: u32,
}

/// Wallets nest the real code at several depths.
pub(super) fn has_code(error: &Json, codes: &[i32]) -> bool {
    let Json::Object(fields) = error else { return false };
    let code = error.get("code");
    let is = |wanted: &i32| {
        *code == Json::Number((*wanted).into()) || code.integer() == Some(*wanted as u64)
    };
    codes.iter().any(is) || fields.iter().any(|(_, inner)| has_code(inner, codes))
}

impl Wallet {
    fn choose(&mut self, id: Option<String>) {
        if self.chosen != id {
            (self.chosen, self.account, self.chain_id) = (id, None, None);
            (self.connecting, self.fault) = (false, None);
            self.changes += 1;
            self.connects += 1;
        }
    }
}

impl Facts {
    pub(super) fn wallet_obstacle(&self) -> Option<Notice> {
        let (wallet, merchant) = (&self.wallet, self.terms()?.merchant);
        let is_on_chain = wallet.chain_id == Some(self.chain.network.chain_id);
        Some(match (wallet.account, &wallet.fault) {
            (Some(account), _) if account == merchant && is_on_chain => return None,
            _ if wallet.offered.is_empty() => Code::WalletMissing.into(),
            _ if wallet.connecting => Code::WalletConnecting.into(),
            (_, Some(fault)) => fault.clone(),
            (None, _) => Code::WalletDisconnected.into(),
            (Some(account), _) if account != merchant => {
                Code::WalletWrongAccount.with(&text::checksummed(&account))
            }
            _ => Code::WalletWrongChain.with(self.chain.network.label),
        })
    }

    /// Some wallets send from whichever account is selected when the user confirms.
    fn note_other_account(&mut self) {
        let (Some(own), Some(account)) = (self.own(), self.wallet.account) else { return };
        let may_send = own.open_attempt().is_some_and(|attempt| {
            attempt.route == Route::Wallet && attempt.outcome != Outcome::Sent
        });
        if may_send && account != own.terms.merchant && !own.other_senders.contains(&account) {
            self.note(Change::OtherSender(account));
        }
    }
}

impl Flow {
    pub(super) fn offer_wallets(self: &Rc<Self>, offered: Vec<WalletInfo>, chosen: Option<String>) {
        let wallet = &mut self.edit().wallet;
        let is_offered = |id: &String| offered.iter().any(|info| info.id == *id);
        wallet.choose(chosen.or(wallet.chosen.clone()).filter(is_offered));
        wallet.offered = offered;
        self.spawn_read();
    }

    pub(super) fn wallet_changed(self: &Rc<Self>) {
        self.edit().wallet.changes += 1;
        self.spawn_read();
    }

    fn spawn_read(self: &Rc<Self>) {
        let flow = self.clone();
        self.spawn(Box::pin(async move {
            flow.read_wallet().await;
            flow.sync(Job::Save).await;
        }));
    }

    pub(super) fn ask_wallet(&self, method: &str, param: Json) -> Task<Result<Json, Json>> {
        let id = self.facts().wallet.chosen.clone().unwrap_or_default();
        let params = (!param.is_null()).then(|| Json::list().and(param));
        self.host.ask_wallet(&id, &Json::object().with("method", method).with("params", params))
    }

    fn ask_in_time(&self, method: &str, param: Json, ms: u64) -> Task<Result<Json, Code>> {
        let answer = within(&*self.host, ms, self.ask_wallet(method, param));
        Box::pin(async {
            answer.await.ok_or(Code::WalletSilent)?.map_err(|error| match () {
                () if has_code(&error, REFUSAL_CODES) => Code::WalletRefused,
                () if has_code(&error, BUSY_CODES) => Code::WalletBusy,
                () => Code::WalletFailed,
            })
        })
    }

    /// Afterward the facts hold a reading that no event has outdated, or none.
    pub(super) fn read_wallet(self: &Rc<Self>) -> Task<()> {
        let flow = self.clone();
        Box::pin(async move {
            for tries_left in (0..3).rev() {
                if flow.facts().wallet.chosen.is_none() {
                    return;
                }
                let changes = flow.facts().wallet.changes;
                let accounts = flow.ask_in_time("eth_accounts", Json::Null, READ_DEADLINE_MS);
                let chain_id = flow.ask_in_time("eth_chainId", Json::Null, READ_DEADLINE_MS);
                let (accounts, chain_id) = (accounts.await, chain_id.await);
                let mut facts = flow.edit();
                let wallet = &mut facts.wallet;
                let is_current = wallet.changes == changes;
                if is_current || tries_left == 0 {
                    let fault = accounts.as_ref().err().or(chain_id.as_ref().err()).copied();
                    let account = accounts.ok().and_then(|list| list.at(0).address());
                    let reading = (account, chain_id.ok().and_then(|id| id.integer()));
                    if fault.is_some() || reading != (wallet.account, wallet.chain_id) {
                        wallet.fault = fault.map(Notice::from);
                    }
                    (wallet.account, wallet.chain_id) =
                        (reading.0, reading.1.filter(|_| is_current));
                    return facts.note_other_account();
                }
            }
        })
    }

    /// With no id, it takes the wallet chosen before, else the first.
    pub(super) async fn connect(self: Rc<Self>, id: String) {
        let turn = {
            let wallet = &mut self.edit().wallet;
            let wanted = if id.is_empty() { wallet.chosen.as_deref() } else { Some(&*id) };
            let found = wallet.offered.iter().find(|info| wanted.is_none_or(|id| id == info.id));
            let Some(found) = found else { return };
            wallet.choose(Some(found.id.clone()));
            (wallet.connecting, wallet.fault) = (true, None);
            wallet.connects += 1;
            wallet.connects
        };
        let outcome = self.request_account_and_chain(turn).await;
        let wallet = &mut self.edit().wallet;
        if wallet.connects == turn {
            wallet.connecting = false;
            wallet.fault = outcome.err().or(wallet.fault.take());
        }
    }

    async fn request_account_and_chain(self: &Rc<Self>, turn: u32) -> Result<(), Notice> {
        self.ask_in_time("eth_requestAccounts", Json::Null, PROMPT_DEADLINE_MS).await?;
        let network = &self.chain.network;
        let chain = || Json::object().with("chainId", text::quantity(network.chain_id));
        let (mut switched, mut added) = (false, false);
        for _ in 0..SWITCH_READS {
            self.read_wallet().await;
            if !self.facts().wants_switch(turn) {
                return Ok(());
            } else if switched {
                self.host.sleep(SWITCH_READ_EVERY_MS).await;
                continue;
            }
            match self.ask_in_time("wallet_switchEthereumChain", chain(), PROMPT_DEADLINE_MS).await
            {
                Ok(_) => switched = true,
                // Wallets have many codes for a chain that they do not know.
                Err(Code::WalletFailed) if !added => {
                    added = true;
                    let ether = Json::object().with("name", "Ether").with("symbol", "ETH");
                    // The public nodes: the page's own may carry its API key.
                    let nodes = Json::list_of(&network.public_nodes, |url| url.as_str().into());
                    let details = chain()
                        .with("chainName", network.label)
                        .with("nativeCurrency", ether.with("decimals", 18))
                        .with("rpcUrls", nodes)
                        .with("blockExplorerUrls", Json::list().and(network.explorer_url.as_str()));
                    let adding =
                        self.ask_in_time("wallet_addEthereumChain", details, PROMPT_DEADLINE_MS);
                    if adding.await == Err(Code::WalletRefused) {
                        return Err(Code::WalletRefused.into());
                    }
                }
                Err(Code::WalletFailed) => break,
                Err(fault) => return Err(fault.into()),
            }
        }
        Err(Code::WalletSwitchFailed.with(network.label))
    }
}

impl Facts {
    /// Never while the wallet has a send: some fix the chain only when the user confirms.
    fn wants_switch(&self, turn: u32) -> bool {
        self.wallet.connects == turn
            && self.sendable().is_some()
            && self.wallet.account == self.terms().map(|terms| terms.merchant)
            && self.wallet.chain_id != Some(self.chain.network.chain_id)
    }
}

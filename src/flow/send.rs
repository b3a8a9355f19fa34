//! From the click to the wallet: check afresh, claim the attempt in the journal, and only then ask.

use super::{
    Flow,
    facts::Facts,
    sync::Job,
    wallet::{REFUSAL_CODES, has_code},
};
use crate::{
    journal::{Attempt, Change, Outcome, Record, Route},
    refund::{
        erc20::Transfer,
        json::Json,
        notice::{Code, Notice},
        safe_file::safe_file,
        terms::SignedTerms,
        text,
    },
};
use std::rc::Rc;

/// The checks are made once more if a slow shop, wallet or journal, or a sleep, drew them out so long.
const SCAN_STAYS_FRESH_MS: u64 = 1_500;
/// After this, a wallet that has not answered is reported as silent. Its answer is still taken.
const PROMPT_PATIENCE_MS: u64 = 90_000;
const COOL_DOWN_MS: u64 = 3_000;

#[derive(Clone, Copy)]
pub(super) struct Prompt {
    pub key: u64,
    pub is_overdue: bool,
}

/// Leave for one send. Only a committed journal write makes one, and using it consumes it.
struct Claim {
    signed: SignedTerms,
    attempt: Attempt,
}

impl Facts {
    fn take_answer(&mut self, key: u64, answer: &Result<Json, Json>) {
        // A transfer from before the claim cannot be this send, nor can another request's hash.
        let attempts = self.own().map_or(&[][..], |own| &own.attempts);
        let anchor = attempts.iter().find(|attempt| attempt.key == key).map_or(0, |a| a.anchor);
        let is_new = |hash: &_| {
            let is_older = |t: &Transfer| t.id.tx_hash == *hash && t.block <= anchor;
            let is_taken = |a: &Attempt| a.route == Route::Wallet && a.tx_hash == Some(*hash);
            let knows =
                |r: &Record| r.credit.iter().any(is_older) || r.attempts.iter().any(is_taken);
            !self.seen.iter().any(is_older)
                && !self.group.as_ref().is_some_and(|group| group.records().iter().any(knows))
        };
        let tx_hash =
            answer.as_ref().ok().and_then(Json::hash).filter(|h| !h.is_zero() && is_new(h));
        let outcome = match answer {
            _ if tx_hash.is_some() => Outcome::Sent,
            Err(error) if has_code(error, REFUSAL_CODES) => Outcome::Declined,
            _ => Outcome::Unusable,
        };
        self.note(Change::Outcome { key, outcome, tx_hash });
        self.cooling_down = outcome == Outcome::Declined;
        self.prompt = self.prompt.filter(|prompt| prompt.key != key);
    }
}

impl Flow {
    /// Ends once the wallet has the request or the hand-off is made, or where a check stops it.
    pub(super) async fn attempt(self: Rc<Self>, route: Route) -> Result<(), Notice> {
        let own = self.facts().own().map(|own| (own.attempts.len(), own.first_anchor()));
        let (checked, first_anchor) = own.unwrap_or_default();
        self.until(|facts| facts.look_back.is_over || facts.sendable().is_none()).await;
        if let Some(anchor) = first_anchor
            && self.rescan(anchor).await?
        {
            return Err(Code::StillPending.into());
        }
        if !self.facts().permits(route) {
            return Ok(());
        }

        let locks = self.facts().shop.locks;
        let (mut lock, mut anchor) = (locks.then(|| self.lock_order()), 0);
        for _ in 0..2 {
            let scanned_ms = self.host.now_ms();
            anchor = self.scan_afresh().await?;
            if let Some(lock) = lock.take() {
                lock.await?;
            }
            if route == Route::Wallet {
                self.read_wallet().await;
            }
            if self.host.now_ms().abs_diff(scanned_ms) <= SCAN_STAYS_FRESH_MS {
                break;
            }
        }

        // A late `hello` may have brought a `beforeSend` that has not been asked.
        let signed = self.facts().sendable().copied().filter(|_| self.facts().shop.locks == locks);
        if let Some(signed) = signed.filter(|_| self.facts().permits(route)) {
            let attempt = Attempt::new(self.host.random(1 << 48), route, self.chain.now(), anchor);
            self.edit().is_claiming = true;
            let claim_and_act = Box::pin(self.clone().claim_and_act(signed, attempt, checked));
            self.host.spawn(self.attend(claim_and_act, false));
            self.until(|facts| !facts.is_claiming).await;
        }
        Ok(())
    }

    async fn scan_afresh(self: &Rc<Self>) -> Result<u64, Notice> {
        let from = self.facts().scan_start();
        let reach = self.scan_to_head(from, None).await?;
        self.chain.check_alive().map(|()| reach.to)
    }

    /// Outlives `destroy`, so that no claim is left without its request, and no answer unrecorded.
    async fn claim_and_act(self: Rc<Self>, signed: SignedTerms, attempt: Attempt, checked: usize) {
        let wallet = self.facts().wallet.chosen.clone().unwrap_or_default();
        let Attempt { key, route, .. } = attempt;
        // Set first, so that the claim never shows as a silent wallet.
        let earlier = self.facts().prompt;
        if route == Route::Wallet {
            self.edit().prompt = Some(Prompt { key, is_overdue: false });
        }
        let is_committed = self.sync(Job::Decide(Change::Claim { attempt, checked })).await;
        let is_own = self.facts().own().is_some_and(|o| o.attempts.iter().any(|a| a.key == key));
        let claim = (is_committed && is_own).then_some(Claim { signed, attempt });
        {
            let mut facts = self.edit();
            facts.is_claiming = false;
            if claim.is_none() {
                facts.prompt = earlier;
                return;
            }
            facts.accepted_risks.clear();
            facts.safe_file = (route == Route::Safe).then(|| safe_file(&signed, attempt.at * 1000));
        }
        if let (Some(claim), Route::Wallet) = (claim, route) {
            self.send(claim, &wallet).await;
        }
    }

    /// The only place that asks a wallet to send.
    async fn send(self: &Rc<Self>, Claim { signed, attempt }: Claim, wallet: &str) {
        let chain_id = text::quantity(signed.terms().chain_id);
        let params = Json::list().and(signed.transaction().with("chainId", chain_id));
        let request = Json::object().with("method", "eth_sendTransaction").with("params", params);
        // A wallet may never return from the call, so the status changes first.
        self.announce();
        let answer = self.host.ask_wallet(wallet, &request);
        self.spawn(Box::pin(self.clone().time_prompt(attempt.key)));
        let answer = answer.await;
        self.edit().take_answer(attempt.key, &answer);
        self.sync(Job::Save).await;
    }

    async fn time_prompt(self: Rc<Self>, key: u64) {
        let answered = move |facts: &Facts| facts.prompt.is_none_or(|prompt| prompt.key != key);
        if self.sleep_unless(PROMPT_PATIENCE_MS, self.until(answered)).await.is_none() {
            self.edit().prompt = Some(Prompt { key, is_overdue: true });
        }
    }

    pub(super) async fn cool_down(self: Rc<Self>) {
        loop {
            self.until(|facts| facts.cooling_down).await;
            self.host.sleep(COOL_DOWN_MS).await;
            self.edit().cooling_down = false;
        }
    }
}

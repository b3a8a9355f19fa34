//! All that this page load knows about the refund. Each part is filled in by the file of its name.

use super::{
    Action, look_back::LookBack, payment::Original, preflight::Preflight, send::Prompt, shop::Shop,
    sync::Ledger, trace::Suspect, wallet::Wallet, watch::Watch,
};
use crate::{
    chain::Chain,
    journal::{Group, Record},
    refund::{
        erc20::Transfer,
        json::Json,
        merchants::Merchants,
        notice::{Code, Notice},
        terms::{SignedTerms, Terms},
        token::RefundToken,
    },
};
use std::rc::Rc;

pub(super) struct Facts {
    pub chain: Rc<Chain>,
    /// Empty if the token was refused unread.
    pub id: String,
    pub merchants: Merchants,
    pub has_link: bool,

    /// The signed terms, or why there are none.
    pub signed: Result<SignedTerms, Notice>,
    /// Forbids sending for good. Attempts already made are still followed.
    pub refusal: Option<Notice>,
    /// The journal's record cannot be squared with this page, so neither is acted on.
    pub conflict: Option<Notice>,

    pub group: Option<Group>,
    pub ledger: Ledger,
    /// Transfers to the payer that nodes have shown.
    pub seen: Vec<Transfer>,

    pub watch: Watch,
    pub look_back: LookBack,
    pub preflight: Option<Preflight>,
    pub original: Original,
    pub suspect: Option<Suspect>,
    pub shop: Shop,
    /// Why the verifier is no longer being asked.
    pub verifier_fault: Option<Notice>,
    pub wallet: Wallet,

    pub busy: Option<Action>,
    pub action_error: Option<Notice>,
    pub accepted_risks: Vec<Notice>,
    pub retries: u32,
    pub is_claiming: bool,
    /// The request that the wallet has not answered.
    pub prompt: Option<Prompt>,
    /// A wallet that declined gets a moment to show that it sent all the same.
    pub cooling_down: bool,
    pub safe_file: Option<String>,
}

impl Facts {
    pub fn new(chain: Rc<Chain>, shop: Shop) -> Self {
        Self {
            chain,
            id: String::new(),
            merchants: Merchants::default(),
            has_link: false,
            signed: Err(Code::Resolving.into()),
            refusal: None,
            conflict: None,
            group: None,
            ledger: Ledger::default(),
            seen: Vec::new(),
            watch: Watch::default(),
            look_back: LookBack::default(),
            preflight: None,
            original: Original::default(),
            suspect: None,
            shop,
            verifier_fault: None,
            wallet: Wallet::default(),
            busy: None,
            action_error: None,
            accepted_risks: Vec::new(),
            retries: 0,
            is_claiming: false,
            prompt: None,
            cooling_down: false,
            safe_file: None,
        }
    }

    /// Learns which refund this is from `token` or `resume`.
    pub fn identify(&mut self, options: &Json) -> Option<RefundToken> {
        self.id = options.get("resume").text().into();
        if !self.id.is_empty() {
            self.signed = Err(Code::FollowOnly.into());
            return None;
        }
        let token = RefundToken::new(options.get("token").text());
        match &token {
            Ok(token) => self.id = token.refund_id(),
            Err(code) => self.refusal = Some((*code).into()),
        }
        token.ok()
    }

    /// Takes the terms from the API or the journal, whichever answers first. They must agree.
    pub fn follow(&mut self, record: Record) {
        match &self.group {
            None => self.group = Some(Group::new(record)),
            Some(group) if *group.terms() == record.terms => {}
            Some(_) => self.conflict = Some(Code::TermsChanged.into()),
        }
    }

    pub fn own(&self) -> Option<&Record> {
        self.group.as_ref().filter(|_| self.conflict.is_none()).map(Group::own)
    }

    pub fn terms(&self) -> Option<Terms> {
        self.own().map(|own| own.terms)
    }

    /// Expiry is judged by the chain's clock, since the user's may be wrong.
    pub fn refused(&self) -> Option<Notice> {
        let now = self.chain.head().map_or(0, |head| head.time);
        let expired = self.signed.as_ref().is_ok_and(|signed| signed.expires_at <= now);
        let refusal = self.conflict.as_ref().or(self.refusal.as_ref());
        refusal.cloned().or_else(|| Code::TokenExpired.when(expired))
    }

    /// The signed terms, while a new attempt is at all possible.
    pub fn sendable(&self) -> Option<&SignedTerms> {
        let own = self.own()?;
        let is_free = !own.is_paid() && own.open_attempt().is_none() && self.refused().is_none();
        self.signed.as_ref().ok().filter(|_| is_free)
    }
}

//! One refund, from token to settled. Tasks record [`facts`]; [`view`] derives the state from them.

mod actions;
mod facts;
mod gate;
mod look_back;
mod pace;
mod paste;
mod payment;
mod preflight;
mod resolve;
mod round;
mod send;
mod shop;
mod state;
#[cfg(not(target_arch = "wasm32"))]
pub mod state_type;
mod sync;
mod tasks;
mod trace;
mod verify;
mod view;
mod wallet;
mod watch;

pub use actions::Action;
pub use state::{Movement, NoticeView, State, WalletInfo};

use crate::{
    chain::Chain,
    host::{Host, Task},
    journal::Store,
    refund::{json::Json, merchants::Merchants, notice::Notice, token::RefundToken},
};
use facts::Facts;
use shop::{Link, Shop};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    task::Waker,
};

/// What a refund needs beyond reading. Both kinds of call start at once, and go on if the task is
/// dropped. `Err` holds what the call threw.
pub trait RefundHost: Host + Store {
    /// One EIP-1193 request.
    fn ask_wallet(&self, wallet_id: &str, request: &Json) -> Task<Result<Json, Json>>;
    /// Calls the shop's `verify` or `beforeSend`.
    fn ask_shop(&self, callback: &str, argument: &Json) -> Task<Result<Json, Json>>;
    /// Runs a task to its end, starting after the caller has returned.
    fn spawn(&self, task: Task<()>);
    /// Called with each new state.
    fn publish(&self, state: &Rc<State>);
    /// The notice in words.
    fn say(&self, notice: &Notice) -> String;
}

/// News from outside.
pub enum Event {
    /// The wallets on offer, and the one that the page has chosen, if it has.
    Wallets(Vec<WalletInfo>, Option<String>),
    /// A wallet's account or chain may have changed.
    WalletChanged,
    /// Another tab has written to the journal.
    JournalChanged,
    /// The page is back in view, perhaps after a long sleep.
    Visible,
    /// The opener's `hello`, with the shop's options in it.
    ShopGreeted(Json),
    /// The opener closed before it could be told the hash.
    ShopGone,
}

pub struct Flow {
    host: Rc<dyn RefundHost>,
    chain: Rc<Chain>,
    token: Option<RefundToken>,
    facts: RefCell<Facts>,
    published: RefCell<Option<Rc<State>>>,
    wakers: RefCell<Vec<Waker>>,
    has_changed: Cell<bool>,
    destroyed: Cell<bool>,
}

impl Flow {
    /// Takes the public options as `js/refund.ts` has checked them, with `true` in place of `verify`,
    /// `beforeSend` and `link`. The hosted page adds `opener`: whether there is one.
    pub fn start(host: Rc<dyn RefundHost>, options: &Json) -> Option<Rc<Self>> {
        let chain = Chain::from_options(host.clone(), options)?;
        let link = match options.get("opener") {
            Json::Bool(true) => Link::Awaited,
            Json::Bool(false) => Link::Absent,
            _ => Link::SamePage,
        };
        // An opener's callbacks exist only once its `hello` says so.
        let shop = Shop::read(if link == Link::Awaited { &Json::Null } else { options }, link);
        let mut facts = Facts::new(chain.clone(), shop);
        facts.merchants = Merchants::from_options(options);
        facts.has_link = options.get("link").is_true();
        let token = facts.identify(options);
        let flow = Rc::new(Self {
            host,
            chain,
            token,
            facts: RefCell::new(facts),
            published: RefCell::new(None),
            wakers: RefCell::new(Vec::new()),
            has_changed: Cell::new(true),
            destroyed: Cell::new(false),
        });
        if !flow.facts().id.is_empty() {
            flow.spawn(Box::pin(flow.clone().resolve()));
            flow.greet_nodes();
            flow.reread();
            flow.spawn(Box::pin(flow.clone().await_shop()));
            flow.spawn(Box::pin(flow.clone().watch()));
            flow.spawn(Box::pin(flow.clone().look_back()));
            flow.spawn(Box::pin(flow.clone().check_payment()));
            flow.spawn(Box::pin(flow.clone().trace()));
            flow.spawn(Box::pin(flow.clone().verify()));
            flow.spawn(Box::pin(flow.clone().cool_down()));
        }
        flow.announce();
        Some(flow)
    }

    /// The state that was last published.
    pub fn state(&self) -> Option<Rc<State>> {
        self.published.borrow().clone()
    }

    pub fn handle(self: &Rc<Self>, event: Event) {
        match event {
            Event::Wallets(wallets, chosen) => self.offer_wallets(wallets, chosen),
            Event::WalletChanged => self.wallet_changed(),
            Event::JournalChanged => self.reread(),
            Event::Visible => {
                self.reread();
                self.wallet_changed();
                self.edit().watch.poll_now = true;
            }
            Event::ShopGreeted(hello) => self.edit().shop.greet(&hello),
            Event::ShopGone => self.edit().shop.link = Link::Absent,
        }
        self.announce();
    }

    /// Stops every read and timer. A wallet's answer that is still to come is recorded.
    pub fn destroy(&self) {
        self.destroyed.set(true);
        // Wakes the tasks, which then end.
        self.edit();
    }
}

//! One page load: the real flow, on a host that leads into the model world.

use crate::{chain::START_SECONDS, faults::Fault, shop::Integration, trace, world::*};
use alloy_primitives::B256;
use std::{
    cell::{Cell, Ref, RefCell},
    future::pending,
    ops::RangeInclusive,
    rc::{Rc, Weak},
};
use usdc_refund::{
    flow::{Action, Event, Flow, RefundHost, State, WalletInfo},
    host::{Host, Reply, Task},
    journal::{Edit, Select, Store},
    refund::{
        json::Json,
        notice::{Code, Notice},
    },
};

/// One search of the logs.
pub struct Scan {
    pub blocks: RangeInclusive<u64>,
    pub answered_ms: u64,
}

/// What a tab has asked and been told since a click that may send.
#[derive(Default)]
pub struct Checks {
    pub clicked_ms: u64,
    pub must_lock: bool,
    pub locked_ms: Option<u64>,
    pub scans: Vec<Scan>,
    pub saw_merchant: bool,
    pub saw_base: bool,
    /// The tab's clock jumped, so it cannot tell how old a scan is.
    pub is_mistimed: bool,
}

/// What the invariants remember about a tab.
#[derive(Default)]
pub struct Notes {
    pub checks: Option<Checks>,
    /// Transactions that a node falsely left out of an answer.
    pub hidden: Vec<B256>,
    pub clicked: Vec<Action>,
    pub accepted_risks: Vec<Code>,
    pub is_greeted: bool,
    /// When the status last changed, or the merchant last did something.
    pub stirred_ms: u64,
}

pub struct Tab {
    me: Weak<Tab>,
    pub world: Rc<World>,
    pub number: usize,
    pub token: Token,
    pub shop: Integration,
    flow: RefCell<Option<Rc<Flow>>>,
    state: RefCell<Option<State>>,
    pub is_unmounted: Cell<bool>,
    has_crashed: Cell<bool>,
    /// The API named another payer.
    pub is_misled: Cell<bool>,
    pub clock_error_ms: Cell<i64>,
    /// The journal's count of writes when this tab opened, or last read its group.
    pub writes_read: Cell<u64>,
    /// The same for its own record alone.
    pub own_writes_read: Cell<u64>,
    pub notes: RefCell<Notes>,
}

impl World {
    pub fn open(self: &Rc<Self>, token: &Token, shop: Integration, resumes: bool) -> Rc<Tab> {
        let number = self.tabs.borrow().len();
        let (id, order) = (&token.id[..6], token.order);
        trace!(self, "tab {number} opens {id} of order {order}, resume: {resumes}, {shop:?}");
        let clock_error_ms = match self.strikes(Fault::ClockWrong) {
            true => self.dice.pick(&[-86_400_000, -600_000, 4_000, 3_600_000]),
            false => 0,
        };
        let tab = Rc::new_cyclic(|me| Tab {
            me: me.clone(),
            world: self.clone(),
            number,
            token: token.clone(),
            shop,
            flow: RefCell::default(),
            state: RefCell::default(),
            is_unmounted: Cell::new(false),
            has_crashed: Cell::new(false),
            is_misled: Cell::new(false),
            clock_error_ms: Cell::new(clock_error_ms),
            writes_read: Cell::new(self.journal.borrow().writes),
            own_writes_read: Cell::new(0),
            notes: RefCell::default(),
        });
        self.tabs.borrow_mut().push(tab.clone());
        tab.start(resumes);
        tab
    }
}

impl Tab {
    fn me(&self) -> Rc<Self> {
        self.me.upgrade().unwrap()
    }

    fn start(&self, resumes: bool) {
        let world = &self.world;
        let nodes = (0..world.nodes.borrow().len()).map(|n| format!("https://node{n}").into());
        let mut options = Json::object()
            .with("network", "base")
            .with("rpcUrls", Json::List(nodes.collect()))
            .with("link", true)
            .with("token", (!resumes).then_some(self.token.text.as_str()))
            .with("resume", resumes.then_some(self.token.id.as_str()));
        if self.shop.is_popup {
            options = options.with("opener", true);
            let hello = world.garble(self.shop.add_to(Json::object(), world, self.token.order));
            let delay_ms = if world.strikes(Fault::HelloLate) { 5_000 } else { 100 };
            self.tell_after(world.dice.between(delay_ms, 2 * delay_ms), Event::ShopGreeted(hello));
        } else {
            options = self.shop.add_to(options, world, self.token.order);
            self.notes.borrow_mut().is_greeted = true;
        }
        self.flow.replace(Flow::start(self.me(), &options));
        let wallet = WalletInfo { id: "wallet".into(), name: String::new(), icon: String::new() };
        self.tell_after(1, Event::Wallets(vec![wallet], Some("wallet".into())));
    }

    pub fn state(&self) -> Ref<'_, State> {
        Ref::map(self.state.borrow(), |state| state.as_ref().unwrap())
    }

    pub fn offers(&self, action: Action) -> bool {
        self.state().busy.is_none() && self.state().actions.contains(&action)
    }

    pub fn is_running(&self) -> bool {
        !self.has_crashed.get()
    }

    pub fn is_open(&self) -> bool {
        self.is_running() && !self.is_unmounted.get()
    }

    pub fn crash(&self) {
        if !self.has_crashed.replace(true) {
            trace!(self.world, "tab {} is gone", self.number);
            self.flow.take();
            self.world.clock.drop_tasks(Some(self.number));
        }
    }

    /// The page lives on without the card.
    pub fn unmount(&self) {
        trace!(self.world, "tab {} unmounts", self.number);
        self.is_unmounted.set(true);
        self.flow.take().iter().for_each(|flow| flow.destroy());
    }

    pub fn tell_after(&self, ms: u64, event: Event) {
        let (tab, pause) = (self.me(), self.world.clock.sleep(ms));
        self.spawn(Box::pin(async move {
            pause.await;
            let Some(flow) = tab.flow.borrow().clone() else { return };
            tab.notes.borrow_mut().is_greeted |= matches!(event, Event::ShopGreeted(_));
            if !matches!(event, Event::JournalChanged) {
                tab.notes.borrow_mut().stirred_ms = tab.world.clock.now();
            }
            flow.handle(event);
        }));
    }

    /// Yields whether the flow took the click.
    pub fn click(&self, action: Action, argument: &str) -> bool {
        let Some(flow) = self.flow.borrow().clone() else { return false };
        let (is_offered, shown) = (self.offers(action), self.state().clone());
        trace!(self.world, "tab {} clicks {action:?} {argument}", self.number);
        let Some(task) = flow.act(action, argument) else { return false };
        assert!(is_offered, "{action:?} was taken, though not on offer");
        self.world.note_click(self, action, &shown);
        self.spawn(task);
        true
    }

    /// Counts only what was asked for after the click.
    pub fn note_check(&self, asked_ms: u64, note: impl FnOnce(&mut Checks)) {
        let checks = &mut self.notes.borrow_mut().checks;
        checks.as_mut().filter(|checks| asked_ms >= checks.clicked_ms).map(note);
    }
}

impl Host for Tab {
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>> {
        let (tab, world) = (self.me(), &self.world);
        world.check_may_post(self);
        let (reply, served) = match url.strip_prefix("https://node") {
            Some(_) if world.strikes(Fault::NodeSilent) => return Box::pin(pending()),
            Some(index) => world.ask_node(index.parse().unwrap(), body),
            None => (world.ask_api(self, url, body), Default::default()),
        };
        let garble = |Reply { status, body }| Reply { status, body: body.map(|b| world.garble(b)) };
        let reply = reply.map(garble);
        let is_slow = url.starts_with("https://api") && world.strikes(Fault::ApiSlow);
        let (low_ms, high_ms) = if is_slow { (2_000, 9_000) } else { (20, 250) };
        let (pause, asked_ms) = (world.pause(low_ms, high_ms), world.clock.now());
        Box::pin(async move {
            pause.await;
            let (answered_ms, scans) = (tab.world.clock.now(), served.scans);
            if !scans.is_empty() {
                trace!(tab.world, "    tab {} node {} {scans:?}", tab.number, served.node);
            }
            let scans = scans.into_iter().map(|blocks| Scan { blocks, answered_ms });
            tab.note_check(asked_ms, |checks| checks.scans.extend(scans));
            tab.notes.borrow_mut().hidden.extend(served.hidden);
            reply
        })
    }

    fn sleep(&self, ms: u64) -> Task<()> {
        Box::pin(self.world.clock.sleep(ms))
    }

    fn now_ms(&self) -> u64 {
        let now_ms = START_SECONDS * 1000 + self.world.clock.now();
        now_ms.saturating_add_signed(self.clock_error_ms.get())
    }

    fn random(&self, bound: u64) -> u64 {
        self.world.dice.below(bound)
    }
}

impl Store for Tab {
    fn transact(&self, select: Select, edit: Edit) -> Task<Result<(), String>> {
        self.world.transact(self.me(), select, edit)
    }
}

impl RefundHost for Tab {
    fn ask_wallet(&self, _: &str, request: &Json) -> Task<Result<Json, Json>> {
        self.world.garble_answer(self.world.ask_wallet(self.me(), request))
    }

    fn ask_shop(&self, callback: &str, argument: &Json) -> Task<Result<Json, Json>> {
        self.world.check_may_post(self);
        self.world.garble_answer(self.world.ask_shop(self.me(), callback, argument))
    }

    fn spawn(&self, task: Task<()>) {
        if self.is_running() {
            self.world.clock.spawn(Some(self.number), task);
        }
    }

    fn publish(&self, state: &Rc<State>) {
        if !self.is_running() {
            return;
        }
        trace!(self.world, "tab {} shows {}", self.number, describe(state));
        let before = self.state.replace(Some(State::clone(state)));
        if before.is_none_or(|before| before.status != state.status) {
            self.notes.borrow_mut().stirred_ms = self.world.clock.now();
        }
        self.world.check_state(self, state);
    }

    fn say(&self, _: &Notice) -> String {
        String::new()
    }
}

pub fn describe(state: &State) -> String {
    let State { status, notice, money_moved, actions, .. } = state;
    let mut text = format!("{status:?}/{:?} moved: {money_moved:?} {actions:?}", notice.code);
    state.busy.iter().for_each(|action| text += &format!(" busy: {action:?}"));
    state.tx_hash.iter().for_each(|hash| text += &format!(" {}", &hash[..6]));
    for notice in state.warnings.iter().chain(&state.risks).chain(&state.action_error) {
        text += &format!(" ({:?})", notice.code);
    }
    text
}

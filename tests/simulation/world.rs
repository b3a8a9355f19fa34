//! One run's world: a merchant, a payer with equal orders, and the truth about every send.

use crate::{
    chain::Chain, clock::Clock, dice::Dice, faults::Fault, node::Node, store::Journal, tab::Tab,
    wallet::Wallet,
};
use alloy_primitives::{Address, B256, address};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use usdc_refund::{journal::Route, refund::amount::Amount};

pub const MERCHANT: Address = Address::repeat_byte(0x11);
pub const PAYER: Address = Address::repeat_byte(0x22);
pub const OTHER_ACCOUNT: Address = Address::repeat_byte(0x33);
pub const STRANGER: Address = Address::repeat_byte(0x44);
pub const USDC: Address = address!("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913");
pub const CHAIN_ID: u64 = 8453;
pub const AMOUNT: Amount = Amount(2_500_000);
pub const CALLDATA: &str = "0xa9059cbb\
    0000000000000000000000002222222222222222222222222222222222222222\
    00000000000000000000000000000000000000000000000000000000002625a0";
pub const MINUTE_MS: u64 = 60_000;
/// Part of every token.
pub const SECRET: &str = "SECRET";

/// Prints a line of the trace, in a replay or a scenario.
#[macro_export]
macro_rules! trace {
    ($world:expr, $($text:tt)*) => {
        if $world.is_traced {
            let seconds = $world.clock.now() as f64 / 1000.0;
            println!("{seconds:9.3} #{} {}", $world.head(), format_args!($($text)*));
        }
    };
}

#[derive(Clone)]
pub struct Token {
    pub text: String,
    pub id: String,
    pub order: usize,
    pub expires_at: u64,
}

/// An attempt that the journal has committed, and what really became of it.
pub struct Send {
    pub key: u64,
    pub route: Route,
    pub tab: usize,
    pub token: Token,
    /// The journal's count of writes, once this was among them.
    pub write: u64,
    /// The wallet, the signers or the phone have been given it.
    pub is_handed_over: bool,
    /// They may yet make a transaction of it.
    pub is_held: bool,
    /// The wallet reported a refusal, or the merchant said that nothing is pending.
    pub is_waived: bool,
    /// Its record was cleared or damaged.
    pub is_forgotten: bool,
}

/// What runs have reached, as bit sets.
#[derive(Clone, Copy, Default)]
pub struct Reached {
    pub faults: u128,
    pub statuses: u32,
    pub codes: u128,
    pub actions: u32,
    pub sends: u64,
}

impl Reached {
    pub fn add(&mut self, other: Self) {
        self.faults |= other.faults;
        self.statuses |= other.statuses;
        self.codes |= other.codes;
        self.actions |= other.actions;
        self.sends += other.sends;
    }
}

pub struct World {
    pub clock: Clock,
    pub dice: Dice,
    pub is_traced: bool,
    /// Outside data is being garbled, so there is no truth to hold the flow to.
    pub garbles: Cell<bool>,
    /// Faults that strike by chance, and faults that always strike.
    pub possible: Cell<u128>,
    forced: Cell<u128>,
    pub reached: RefCell<Reached>,

    pub chain: RefCell<Chain>,
    pub nodes: RefCell<Vec<Node>>,
    pub outage_until: Cell<u64>,
    pub receipts_asked: Cell<u64>,
    pub last_call_ms: Cell<u64>,
    pub wallet: Wallet,
    pub journal: RefCell<Journal>,
    pub tabs: RefCell<Vec<Rc<Tab>>>,
    /// Each order's original payment.
    pub payments: RefCell<Vec<B256>>,
    pub tokens: RefCell<Vec<Token>>,
    pub sends: RefCell<Vec<Send>>,
    /// The transactions for which a verifier has said `REFUNDED`.
    pub verified: RefCell<Vec<B256>>,
    /// Each transfer that a tab has shown as its refund, with that tab's id.
    pub shown_refunded: RefCell<Vec<(B256, String)>>,
}

impl World {
    /// Everything works, until faults are turned on.
    pub fn new(seed: u64, is_traced: bool) -> Rc<Self> {
        Rc::new(Self {
            clock: Clock::default(),
            dice: Dice(Cell::new(seed)),
            is_traced,
            garbles: Cell::new(false),
            possible: Cell::new(0),
            forced: Cell::new(0),
            reached: RefCell::default(),
            chain: RefCell::default(),
            nodes: RefCell::new(vec![Node::default(), Node::default()]),
            outage_until: Cell::new(0),
            receipts_asked: Cell::new(0),
            last_call_ms: Cell::new(0),
            wallet: Wallet::default(),
            journal: RefCell::default(),
            tabs: RefCell::default(),
            payments: RefCell::default(),
            tokens: RefCell::default(),
            sends: RefCell::default(),
            verified: RefCell::default(),
            shown_refunded: RefCell::default(),
        })
    }

    pub fn strikes(&self, fault: Fault) -> bool {
        let strikes = self.forced.get() & fault.bit() != 0
            || (self.possible.get() & fault.bit() != 0 && self.dice.chance(fault.percent()));
        if strikes {
            self.reached.borrow_mut().faults |= fault.bit();
            trace!(self, "    ! {fault:?}");
        }
        strikes
    }

    /// From now on these faults, and no others, strike wherever they can.
    pub fn force(&self, faults: &[Fault]) {
        self.forced.set(faults.iter().fold(0, |bits, fault| bits | fault.bit()));
    }

    /// Ends every fault. A node's limits are no fault, and stay.
    pub fn heal(&self) {
        trace!(self, "faults stop");
        self.possible.set(0);
        self.forced.set(0);
        self.outage_until.set(0);
        self.change_nodes(Node::heal);
    }

    pub fn change_nodes(&self, change: impl FnMut(&mut Node)) {
        self.nodes.borrow_mut().iter_mut().for_each(change);
    }

    pub fn pause(&self, low_ms: u64, high_ms: u64) -> impl Future<Output = ()> + use<> {
        self.clock.sleep(self.dice.between(low_ms, high_ms))
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        self.clock.spawn(None, Box::pin(work));
    }

    pub fn wait(&self, ms: u64) {
        self.clock.run(ms, || false);
    }

    pub fn open_tabs(&self) -> Vec<Rc<Tab>> {
        self.tabs.borrow().iter().filter(|tab| tab.is_open()).cloned().collect()
    }

    /// Breaks the cycles between the world, its tabs and their tasks.
    pub fn end(&self) {
        self.tabs.take().iter().for_each(|tab| tab.crash());
        self.clock.drop_tasks(None);
    }
}

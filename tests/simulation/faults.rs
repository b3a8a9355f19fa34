//! All that can go wrong, and how often.

macro_rules! faults {
    ($($name:ident = $percent:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault { $($name,)* }

        impl Fault {
            pub const ALL: &[Self] = &[$(Self::$name),*];
            const PERCENT: &[u64] = &[$($percent),*];
        }
    };
}

// Each with its chance of striking where it can, in a run that has it turned on.
faults! {
    // The wallet.
    Declines = 45, FailsUnsent = 25, RefusesButSends = 50, FailsButSends = 40, WrongHash = 30,
    OldHash = 60, NoHash = 30, NeverAnswers = 30, AnswersLate = 30, PromptLingers = 30,
    SendsLate = 50, AccountChanges = 25, ChainChanges = 25, NoWalletEvent = 50, WalletReadFails = 8,
    WalletElsewhere = 15, PaysTwice = 30,
    // The transaction.
    Stuck = 40, Invisible = 50, SpedUp = 40, Cancelled = 50, Reverts = 50, Dropped = 30,
    Bundled = 50, BundleFailsFirst = 70, SafeAccount = 60, HandOffAbandoned = 40, Reorg = 60,
    // The nodes.
    NodeLags = 50, NodeStuck = 20, BackendLags = 25, FalseEmptyLogs = 30, RangeLimit = 50,
    BatchLimit = 50, RateLimit = 12, NodeJunk = 10, CallFails = 3, NodeSilent = 5, NodeDown = 30,
    Outage = 60, NodeOnOtherChain = 20, NoOldState = 70, NoOldLogs = 40, ZeroBlockHash = 30, NoLogTimes = 80,
    FilterIgnored = 40,
    // The API and the shop.
    ApiFails = 25, ApiSlow = 40, ApiRedirects = 15, VerifierFails = 40, VerifierRefuses = 20,
    VerifierConfused = 25, VerifierOmitsBlock = 90, ShopDeclines = 30, ShopFails = 25, ShopSlow = 50,
    ShopSilent = 15, HelloLate = 50, ShopGone = 10,
    // The browser.
    StoreFails = 10, StoreAborts = 25, StoreSlow = 15, StoreHangs = 4, CrashInWrite = 20,
    MissedBroadcast = 70, StorageCleared = 8, RecordDamaged = 6, ClockWrong = 70, ClockJumps = 12,
    ComputerSleeps = 15,
    // The merchant.
    Reload = 20, Unmount = 12, SecondTab = 35, NewToken = 25, EqualOrder = 35, Resume = 15,
    GoesAway = 12, Dawdles = 10, RefundedElsewhere = 15, RefundedBefore = 50, LookAlikes = 25,
    ClicksAnything = 40, DoubleClick = 50, Careless = 50, PastesHash = 40,
}

impl Fault {
    /// Where each group above begins.
    pub const FIRST_OF_A_KIND: [Self; 6] = [
        Self::Declines,
        Self::Stuck,
        Self::NodeLags,
        Self::ApiFails,
        Self::StoreFails,
        Self::Reload,
    ];

    pub fn bit(self) -> u128 {
        1 << self as u32
    }

    pub fn percent(self) -> u64 {
        Self::PERCENT[self as usize]
    }
}

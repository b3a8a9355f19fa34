//! Reads Base through its own nodes, never through the wallet, which may be stale or elsewhere.

mod batch;
pub mod calls;
mod node;
pub mod problem;
mod scan;
mod settings;
mod span;

pub use scan::{Direction, Scan, Scanned};

use crate::{
    host::{Host, Task},
    refund::{
        json::Json,
        network::Network,
        notice::{Code, Notice},
        receipt::Block,
    },
};
use node::Node;
use std::{cell::Cell, rc::Rc};

/// Nodes this close to the highest block seen count as up to date.
pub const LAG_BLOCKS: u64 = 25;
/// The newest blocks, which a reorg may still replace.
const UNSETTLED_BLOCKS: u64 = 30;
/// A node whose head stands still this long is passed over for the next request.
const STALL_MS: u64 = 4_000;
const STUCK_MS: u64 = 30_000;

/// One round trip. The node's head is always asked for as well.
#[derive(Default)]
pub struct Query {
    pub calls: Vec<Json>,
    pub scan: Option<Scan>,
    /// Ask this node alone.
    pub node: Option<usize>,
    /// Try the other nodes before accepting a null result.
    pub insist: bool,
}

pub struct Answer {
    pub head: Block,
    pub lagging: bool,
    /// `None` if no scan was asked for.
    pub scanned: Option<Result<Scanned, Notice>>,
    /// Why a better answer was looked for in vain.
    pub flaw: Option<Notice>,
    host_name: String,
    responses: Vec<Json>,
}

impl Answer {
    /// The result of the query's `index`th call; null if it failed.
    pub fn result(&self, index: usize) -> &Json {
        self.responses.get(index).unwrap_or(&Json::Null).get("result")
    }

    /// Whether the `index`th call got an error, as against a result of null.
    pub fn failed(&self, index: usize) -> bool {
        self.responses.get(index).is_none_or(|response| !response.get("error").is_null())
    }

    /// Whether the `index`th call reverted, as against the node failing to run it.
    pub fn reverted(&self, index: usize) -> bool {
        self.responses.get(index).is_some_and(batch::is_revert)
    }

    /// Blames the node that answered.
    pub fn fault(&self, cause: Code) -> Notice {
        cause.with(&self.host_name).causing(Code::NodeUnavailable)
    }

    fn rank(&self) -> u8 {
        u8::from(!self.lagging) * 2 + u8::from(!matches!(self.scanned, Some(Err(_))))
    }
}

pub struct Chain {
    host: Rc<dyn Host>,
    pub network: Network,
    nodes: Vec<Node>,
    preferred: Cell<usize>,
    head: Cell<Option<Block>>,
    head_seen_ms: Cell<u64>,
    /// Chain time less the user's clock.
    clock_offset_ms: Cell<i64>,
}

impl Chain {
    /// With no `node_urls`, the network's public nodes are used.
    pub fn new(host: Rc<dyn Host>, network: Network, node_urls: &[String]) -> Rc<Self> {
        let urls = if node_urls.is_empty() { &network.public_nodes } else { node_urls };
        Rc::new(Self {
            host,
            nodes: urls.iter().map(|url| Node::new(url)).collect(),
            network,
            preferred: Cell::new(0),
            head: Cell::new(None),
            head_seen_ms: Cell::new(0),
            clock_offset_ms: Cell::new(0),
        })
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The highest block that any node has shown.
    pub fn head(&self) -> Option<Block> {
        self.head.get()
    }

    pub fn head_number(&self) -> u64 {
        self.head().map_or(0, |head| head.number)
    }

    /// Chain time in seconds, carried forward from the head by the user's clock.
    pub fn now(&self) -> u64 {
        self.host.now_ms().saturating_add_signed(self.clock_offset_ms.get()) / 1000
    }

    /// What the user's clock will read, in milliseconds, at a chain time.
    pub fn local_ms(&self, chain_time: u64) -> u64 {
        (chain_time * 1000).saturating_add_signed(-self.clock_offset_ms.get())
    }

    /// How far back a poll should start, so that a reorg or a falsely empty answer loses nothing.
    pub fn overlap(&self) -> u64 {
        let span = self.nodes.get(self.preferred.get()).map_or(0, |node| node.span.blocks());
        (span / 2).clamp(UNSETTLED_BLOCKS, 300)
    }

    /// Asks the nodes in turn until one answers well, else gives the least bad answer.
    pub fn ask(self: &Rc<Self>, query: Query) -> Task<Result<Answer, Notice>> {
        let chain = self.clone();
        Box::pin(async move {
            let first = query.node.unwrap_or(chain.preferred.get());
            let turns = if query.node.is_some() { 1 } else { chain.nodes.len() };
            let mut best: Result<Answer, Notice> = Err(Code::Unreachable.into());
            for turn in 0..turns {
                let index = (first + turn) % chain.nodes.len();
                let outcome = chain.nodes[index].ask(&chain, &query).await;
                match (&outcome, &best) {
                    (Ok(answer), _) if answer.flaw.is_none() => {
                        if query.node.is_none() {
                            chain.prefer(index);
                        }
                        return outcome;
                    }
                    (Ok(answer), Ok(earlier)) if answer.rank() > earlier.rank() => best = outcome,
                    (_, Err(_)) if outcome.is_ok() || turn == 0 => best = outcome,
                    _ => {}
                }
            }
            best.map_err(|cause| cause.causing(Code::NodeUnavailable))
        })
    }

    /// Asks for one thing that may be known to only some nodes.
    pub fn look_up(self: &Rc<Self>, call: Json) -> Task<Result<Answer, Notice>> {
        self.ask(Query { calls: vec![call], insist: true, ..Query::default() })
    }

    /// An empty scan proves nothing if every node is stuck.
    pub fn check_alive(&self) -> Result<(), Notice> {
        match self.nodes.get(self.preferred.get()).filter(|_| self.head_age_ms() > STUCK_MS) {
            Some(node) => Err(node.fault(Code::Lagging).causing(Code::NodeUnavailable)),
            None => Ok(()),
        }
    }

    /// A passing fault may have been taken for a limit.
    pub fn forget_limits(&self) {
        self.nodes.iter().for_each(|node| node.span.reset());
    }

    /// The node after the one that is asked first, if there are two.
    pub fn other_node(&self) -> Option<usize> {
        (self.nodes.len() > 1).then(|| (self.preferred.get() + 1) % self.nodes.len())
    }

    /// Makes a node the first to be asked.
    pub fn prefer(&self, index: usize) {
        let stalled = self.head_age_ms() > STALL_MS;
        self.preferred.set((index + usize::from(stalled)) % self.nodes.len());
    }

    fn head_age_ms(&self) -> u64 {
        self.host.now_ms().abs_diff(self.head_seen_ms.get())
    }

    fn note_head(&self, head: Block) {
        if self.head().is_some_and(|known| known.number >= head.number) {
            return;
        }
        let now_ms = self.host.now_ms();
        self.head.set(Some(head));
        self.head_seen_ms.set(now_ms);
        // Block times are whole seconds: following each wobble would make the countdown jump.
        let offset = (head.time * 1000).wrapping_sub(now_ms) as i64;
        if offset.abs_diff(self.clock_offset_ms.get()) > 2000 {
            self.clock_offset_ms.set(offset);
        }
    }
}

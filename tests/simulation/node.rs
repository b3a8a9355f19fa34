//! A node: its limits, and the ways in which a whole request fails.

use crate::{faults::Fault, rpc::Served, world::World};
use usdc_refund::{
    host::Reply,
    refund::{json::Json, notice::Code},
};

#[derive(Clone, Copy)]
pub struct Node {
    pub range: u64,
    pub batch: usize,
    pub lag: u64,
    pub stuck_at: u64,
    pub is_down: bool,
    pub is_on_other_chain: bool,
    pub has_old_state: bool,
    pub has_old_logs: bool,
    pub has_log_times: bool,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            range: u64::MAX,
            batch: usize::MAX,
            lag: 0,
            stuck_at: u64::MAX,
            is_down: false,
            is_on_other_chain: false,
            has_old_state: true,
            has_old_logs: true,
            has_log_times: true,
        }
    }
}

impl Node {
    pub fn roll(world: &World) -> Self {
        let (dice, mut node) = (&world.dice, Self::default());
        if world.strikes(Fault::RangeLimit) {
            node.range = dice.pick(&[500, 2_000, 2_000, 10_000]);
        }
        if world.strikes(Fault::BatchLimit) {
            node.batch = dice.pick(&[1, 4, 10, 10]);
        }
        if world.strikes(Fault::NodeLags) {
            node.lag = dice.pick(&[3, 20, 60, 400]);
        }
        if world.strikes(Fault::NodeStuck) {
            node.stuck_at = world.head() + dice.below(60);
        }
        node.is_down = world.strikes(Fault::NodeDown);
        node.is_on_other_chain = world.strikes(Fault::NodeOnOtherChain);
        node.has_old_state = !world.strikes(Fault::NoOldState);
        node.has_old_logs = !world.strikes(Fault::NoOldLogs);
        node.has_log_times = !world.strikes(Fault::NoLogTimes);
        node
    }

    pub fn heal(&mut self) {
        (self.lag, self.stuck_at) = (0, u64::MAX);
        (self.is_down, self.is_on_other_chain, self.has_old_logs) = (false, false, true);
    }
}

pub fn rpc_error(message: &str) -> Json {
    Json::object().with("error", Json::object().with("message", message))
}

impl World {
    /// Also yields what a well-formed reply tells the tab.
    pub fn ask_node(&self, index: usize, body: &Json) -> (Option<Reply>, Served) {
        let node = self.nodes.borrow()[index];
        let node_head = (self.head() - node.lag).min(node.stuck_at);
        let mut head = node_head;
        let reply = |status, body| (Some(Reply { status, body }), Served::default());
        if node.is_down || self.clock.now() < self.outage_until.get() {
            return (None, Served::default());
        } else if self.strikes(Fault::RateLimit) {
            return reply(self.dice.pick(&[200, 429]), Ok(rpc_error("over rate limit")));
        } else if self.strikes(Fault::NodeJunk) {
            let junk =
                [Err(Code::NotJson), Err(Code::EmptyAnswer), Ok(Json::list()), Ok(rpc_error("?"))];
            return reply(self.dice.pick(&[200, 403, 413, 502]), self.dice.pick(&junk));
        } else if body.items().len() > node.batch {
            return reply(200, Ok(rpc_error("too many calls in one batch")));
        } else if self.strikes(Fault::BackendLags) {
            head -= self.dice.pick(&[2, 15, 50]);
        }
        let shows_head = body.at(0).get("method").text() == "eth_getBlockByNumber";
        let mut served = Served { node: index, ..Served::default() };
        served.unadmitted_lag = if shows_head { 0 } else { node_head - head };
        let mut respond = |call: &Json| {
            let response = match self.answer_call(&node, head, call, &mut served) {
                Ok(result) => Json::Object(vec![("result".into(), result)]),
                Err(message) => rpc_error(message),
            };
            response.with("id", call.get("id").clone())
        };
        let body = match body {
            // Responses may come in any order.
            Json::List(calls) => Json::List(calls.iter().rev().map(respond).collect()),
            call => respond(call),
        };
        (Some(Reply { status: 200, body: Ok(body) }), served)
    }
}

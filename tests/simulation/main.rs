//! The real flow against a model world, in virtual time. See `docs/guarantees.md`.
//!
//! `SEEDS=0..50000` picks the runs, and `KEEP_GOING=1` goes on past a failure. `SEED=123` replays
//! one run, with its trace.
#![cfg(all(not(target_arch = "wasm32"), feature = "refund"))]

mod chain;
mod clock;
mod dice;
mod faults;
mod garble;
mod merchant;
mod node;
mod recovery;
mod reporting;
mod rpc;
mod scenarios;
mod sending;
mod shop;
mod store;
mod tab;
mod wallet;
mod world;

use faults::Fault;
use std::{env, ops::Range, panic, rc::Rc};
use usdc_refund::{
    flow::Action,
    refund::{notice::Code, status::Status},
};
use world::{Reached, World};

/// Every notice that says where the money is.
const MONEY_CODES: Range<usize> = Code::DuplicateTransfer as usize..Code::PaidTwice as usize + 1;

fn play(seed: u64, is_traced: bool, run: fn(&Rc<World>)) -> Rc<World> {
    let world = World::new(seed, is_traced);
    run(&world);
    world.end();
    world
}

/// `test` is the filter that picks the calling test.
fn for_each_seed(test: &str, default: Range<u64>, run: fn(&Rc<World>)) -> Option<Reached> {
    if let Ok(seed) = env::var("SEED") {
        play(seed.parse().expect("SEED is a number"), true, run);
        return None;
    }
    let seeds = env::var("SEEDS").map_or(default, |range| {
        let (first, end) = range.split_once("..").expect("SEEDS is a range, such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let (mut all, mut failed) = (Reached::default(), Vec::new());
    for seed in seeds.clone() {
        match panic::catch_unwind(|| play(seed, false, run).reached.take()) {
            Ok(reached) => all.add(reached),
            Err(_) => {
                println!("Replay: SEED={seed} cargo test --test simulation {test} -- --nocapture");
                failed.push(seed);
            }
        }
        if !failed.is_empty() && env::var("KEEP_GOING").is_err() {
            break;
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?} failed");
    println!("Seeds {seeds:?} passed, with {} attempts.", all.sends);
    Some(all)
}

#[test]
fn seeded_runs_keep_every_invariant() {
    let Some(all) = for_each_seed("seeded", 0..3_000, merchant::run) else { return };
    assert_reached(Fault::ALL, |fault| all.faults & fault.bit() != 0);
    assert_reached(Status::ALL, |status| all.statuses >> status as u32 & 1 == 1);
    assert_reached(Action::ALL, |action| all.actions >> action as u32 & 1 == 1);
    assert_reached(&Code::ALL[MONEY_CODES], |code| all.codes >> code as u32 & 1 == 1);
}

fn assert_reached<T: Copy + std::fmt::Debug>(all: &[T], is_reached: impl Fn(T) -> bool) {
    let missed: Vec<_> = all.iter().filter(|item| !is_reached(**item)).collect();
    assert!(missed.is_empty(), "no run reached {missed:?}");
}

#[test]
fn a_seed_always_gives_the_same_run() {
    let fingerprint = |seed| {
        let world = play(seed, false, merchant::run);
        (world.dice.0.get(), world.clock.now(), world.journal.take().stored)
    };
    (0..20).for_each(|seed| assert_eq!(fingerprint(seed), fingerprint(seed)));
}

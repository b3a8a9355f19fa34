//! Keeps the page responsive during long work.

use crate::host::Host;
use std::{cell::Cell, rc::Rc};

const SLICE_MS: u64 = 10;
/// Reading the clock costs more than a small step does.
const STEPS_PER_LOOK: u32 = 64;

pub struct Pace {
    host: Rc<dyn Host>,
    steps: Cell<u32>,
    slice_began_ms: Cell<u64>,
}

impl Pace {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self { slice_began_ms: Cell::new(host.now_ms()), steps: Cell::new(0), host }
    }

    /// To be awaited after each row or so.
    pub async fn step(&self) {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(STEPS_PER_LOOK) {
            self.breathe().await;
        }
    }

    /// Lets other work run, if this has had its share.
    pub async fn breathe(&self) {
        if self.host.now_ms().abs_diff(self.slice_began_ms.get()) >= SLICE_MS {
            self.host.sleep(0).await;
            self.slice_began_ms.set(self.host.now_ms());
        }
    }
}

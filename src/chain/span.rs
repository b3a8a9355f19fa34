//! How many blocks a node takes in one `eth_getLogs`. Nodes word their limits in many ways, so it
//! is learned from which sizes pass and which fail.

use std::cell::Cell;

/// Base's public node's limit, so the first request is not wasted there.
const FIRST_SPAN: u64 = 2_000;
const MIN_SPAN: u64 = 2;
const MAX_SPAN: u64 = 1 << 26;

pub(super) struct Span {
    blocks: Cell<u64>,
    largest_accepted: Cell<u64>,
    /// Full windows that must pass before a larger one is tried.
    patience: Cell<u32>,
}

impl Span {
    pub fn new() -> Self {
        Self {
            blocks: Cell::new(FIRST_SPAN),
            largest_accepted: Cell::new(0),
            patience: Cell::new(0),
        }
    }

    /// For an error that smaller windows did not cure: it was not about size.
    pub fn reset(&self) {
        self.blocks.set(FIRST_SPAN);
        self.patience.set(0);
    }

    pub fn blocks(&self) -> u64 {
        self.blocks.get()
    }

    pub fn accepted(&self, size: u64) {
        self.largest_accepted.set(self.largest_accepted.get().max(size));
        if size >= self.blocks() {
            match self.patience.get() {
                0 => self.blocks.set((size * 5).min(MAX_SPAN)),
                patience => self.patience.set(patience - 1),
            }
        }
    }

    /// Returns whether there is a smaller size to try.
    pub fn refused(&self, size: u64) -> bool {
        let accepted = self.largest_accepted.get();
        let was_a_probe = accepted < size && accepted >= size / 5 && accepted >= MIN_SPAN;
        if !was_a_probe {
            self.largest_accepted.set(0);
        }
        self.blocks.set(if was_a_probe { accepted } else { (size / 4).max(MIN_SPAN) });
        // A size that passed before may have failed by chance, so that loss is soon undone.
        self.patience.set(if accepted >= size { 0 } else { 30 });
        size > MIN_SPAN
    }
}

//! How the flow's tasks run: a change to the facts wakes them all, and is published when the task
//! that made it next waits.

use super::{Flow, State, facts::Facts};
use crate::host::{Task, within};
use std::{
    cell::{Ref, RefMut},
    future::poll_fn,
    rc::Rc,
    task::Poll,
};

impl Flow {
    #[inline(never)]
    pub(super) fn facts(&self) -> Ref<'_, Facts> {
        self.facts.borrow()
    }

    #[inline(never)]
    pub(super) fn edit(&self) -> RefMut<'_, Facts> {
        self.has_changed.set(true);
        for waker in self.wakers.take() {
            waker.wake();
        }
        self.facts.borrow_mut()
    }

    pub(super) fn announce(&self) {
        if !self.has_changed.take() || self.destroyed.get() {
            return;
        }
        let terms = self.state().and_then(|state| state.terms.clone());
        let state = Rc::new(self.facts().state(&*self.host, terms));
        let before = self.published.replace(Some(state.clone()));
        let phase = |state: &State| (state.status, state.expires_at.is_some());
        if before.as_ref().is_none_or(|before| phase(before) != phase(&state)) {
            let watch = &mut self.facts.borrow_mut().watch;
            watch.phase += 1;
            watch.phase_began_ms = self.host.now_ms();
        }
        if before.as_deref() != Some(&*state) {
            self.host.publish(&state);
        }
    }

    /// The task is dropped when the flow is destroyed.
    pub(super) fn spawn(self: &Rc<Self>, task: Task<()>) {
        self.host.spawn(self.attend(task, true));
    }

    /// Has `task` woken by every change, so that it can wait for one.
    pub(super) fn attend(self: &Rc<Self>, mut task: Task<()>, cancellable: bool) -> Task<()> {
        let flow = self.clone();
        Box::pin(poll_fn(move |context| {
            if cancellable && flow.destroyed.get() {
                return Poll::Ready(());
            }
            // Before the poll, so that the task's own changes reach its other branches.
            let mut wakers = flow.wakers.borrow_mut();
            if !wakers.iter().any(|waker| waker.will_wake(context.waker())) {
                wakers.push(context.waker().clone());
            }
            drop(wakers);
            let progress = task.as_mut().poll(context);
            flow.announce();
            progress
        }))
    }

    pub(super) fn until(self: &Rc<Self>, holds: impl Fn(&Facts) -> bool + 'static) -> Task<()> {
        self.until_boxed(Box::new(holds))
    }

    fn until_boxed(self: &Rc<Self>, holds: Box<dyn Fn(&Facts) -> bool>) -> Task<()> {
        let flow = self.clone();
        Box::pin(poll_fn(
            move |_| if holds(&flow.facts()) { Poll::Ready(()) } else { Poll::Pending },
        ))
    }

    /// Sleeps, unless `cut_short` ends first. Yields `None` after a full sleep.
    pub(super) fn sleep_unless(&self, ms: u64, cut_short: Task<()>) -> Task<Option<()>> {
        within(&*self.host, ms, cut_short)
    }

    pub(super) fn until_retry(self: &Rc<Self>) -> Task<()> {
        let retries = self.facts().retries;
        self.until(move |facts| facts.retries != retries)
    }
}

//! Runs tasks in virtual time, in an order that depends on nothing but their own delays.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque},
    future::poll_fn,
    rc::{Rc, Weak},
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
};
use usdc_refund::host::Task;

/// More polls than this in one instant is a task that spins.
const MAX_POLLS_AT_ONCE: u32 = 200_000;

thread_local! {
    static READY: RefCell<VecDeque<usize>> = const { RefCell::new(VecDeque::new()) };
}

struct Wakeup(usize);

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        READY.with_borrow_mut(|ready| {
            if !ready.contains(&self.0) {
                ready.push_back(self.0);
            }
        });
    }
}

struct Running {
    /// The tab whose crash drops this task.
    owner: Option<usize>,
    waker: Waker,
    task: Task<()>,
}

type Alarm = Cell<Option<Waker>>;

#[derive(Default)]
pub struct Clock {
    now: Cell<u64>,
    tasks: RefCell<Vec<Option<Running>>>,
    /// By time, then by order of creation.
    alarms: RefCell<BTreeMap<(u64, u64), Weak<Alarm>>>,
    alarms_set: Cell<u64>,
    /// While the computer sleeps, the tabs' tasks that fell due.
    held: RefCell<Option<Vec<Waker>>>,
}

impl Clock {
    /// Milliseconds since the run began.
    pub fn now(&self) -> u64 {
        self.now.get()
    }

    pub fn spawn(&self, owner: Option<usize>, task: Task<()>) {
        let mut tasks = self.tasks.borrow_mut();
        let waker = Waker::from(Arc::new(Wakeup(tasks.len())));
        waker.wake_by_ref();
        tasks.push(Some(Running { owner, waker, task }));
    }

    /// Starts `work` now. It goes on if the returned task is dropped.
    pub fn detach<T: 'static>(&self, work: impl Future<Output = T> + 'static) -> Task<T> {
        let shared = Rc::new((Cell::new(None), Alarm::default()));
        let theirs = shared.clone();
        let finish = async move {
            theirs.0.set(Some(work.await));
            theirs.1.take().into_iter().for_each(Waker::wake);
        };
        self.spawn(None, Box::pin(finish));
        Box::pin(poll_fn(move |context| {
            shared.1.set(Some(context.waker().clone()));
            shared.0.take().map_or(Poll::Pending, Poll::Ready)
        }))
    }

    pub fn sleep(&self, ms: u64) -> impl Future<Output = ()> + use<> {
        let alarm = Rc::new(Alarm::default());
        let order = self.alarms_set.replace(self.alarms_set.get() + 1);
        self.alarms.borrow_mut().insert((self.now() + ms, order), Rc::downgrade(&alarm));
        poll_fn(move |context| {
            // Ringing drops the queue's reference.
            if Rc::weak_count(&alarm) == 0 {
                return Poll::Ready(());
            }
            alarm.set(Some(alarm.take().unwrap_or_else(|| context.waker().clone())));
            Poll::Pending
        })
    }

    /// Runs for `ms`, or until `is_done`. Yields whether it was.
    pub fn run(&self, ms: u64, is_done: impl Fn() -> bool) -> bool {
        let (end, mut polls) = (self.now() + ms, 0);
        loop {
            while let Some(id) = READY.with_borrow_mut(VecDeque::pop_front) {
                self.poll(id);
                polls += 1;
                assert!(polls < MAX_POLLS_AT_ONCE, "a task spins");
            }
            if is_done() {
                return true;
            }
            let mut alarms = self.alarms.borrow_mut();
            let Some(next) = alarms.first_entry().filter(|next| next.key().0 <= end) else {
                self.now.set(end);
                return false;
            };
            if self.now.replace(next.key().0) != next.key().0 {
                polls = 0;
            }
            let waker = next.remove().upgrade().and_then(|alarm| alarm.take());
            waker.into_iter().for_each(Waker::wake);
        }
    }

    /// Time passes for the world, but not for the tabs.
    pub fn suspend_tabs(&self, ms: u64) {
        self.held.replace(Some(Vec::new()));
        self.run(ms, || false);
        self.held.take().into_iter().flatten().for_each(Waker::wake);
    }

    fn poll(&self, id: usize) {
        if let Some(held) = &mut *self.held.borrow_mut()
            && let Some(Some(Running { owner: Some(_), waker, .. })) = self.tasks.borrow().get(id)
        {
            return held.push(waker.clone());
        }
        let running = self.tasks.borrow_mut().get_mut(id).and_then(Option::take);
        if let Some(mut running) = running
            && running.task.as_mut().poll(&mut Context::from_waker(&running.waker)).is_pending()
        {
            self.tasks.borrow_mut()[id] = Some(running);
        }
    }

    /// Drops an owner's tasks wherever they stand.
    pub fn drop_tasks(&self, owner: Option<usize>) {
        let mut tasks = self.tasks.borrow_mut();
        let dropped: Vec<_> =
            tasks.iter_mut().filter_map(|task| task.take_if(|task| task.owner == owner)).collect();
        drop(tasks);
        drop(dropped);
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        READY.with_borrow_mut(VecDeque::clear);
    }
}

//! Keeps this tab and the journal in step. Credit for a transfer and the merchant's decisions are
//! settled inside a transaction, against what other tabs have stored.

use super::{Flow, facts::Facts};
use crate::{
    host::{REQUEST_DEADLINE_MS, Task, within},
    journal::{Change, Group, Record, Select, group_key},
    refund::{
        json::Json,
        notice::{Code, Notice},
    },
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

#[derive(Default)]
pub(super) struct Ledger {
    /// Whether the journal has been asked for this id, and for its equal refunds.
    pub own_read: bool,
    pub group_read: bool,
    own_found: bool,
    pub fault: Option<Notice>,
    /// News that is not committed yet.
    queue: Vec<Change>,
    /// The group as last committed.
    stored: Vec<Json>,
    in_use: bool,
}

pub(super) enum Job {
    /// Gives no credit: this tab's sightings may be staler than the other tab's.
    Reread,
    Save,
    /// Takes effect only if it is committed.
    Decide(Change),
}

/// What a transaction's edit has worked out.
#[derive(Default)]
struct Draft {
    abandoned: Cell<bool>,
    stored: RefCell<Vec<Json>>,
    group: RefCell<Option<Group>>,
    changes_applied: Cell<usize>,
}

/// One transaction at a time, also when its task is dropped.
struct Turn(Rc<Flow>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.edit().ledger.in_use = false;
    }
}

impl Facts {
    /// Shows the change at once, and queues it for the next save.
    pub(super) fn note(&mut self, change: Change) {
        if let Some(group) = &mut self.group {
            group.apply(&change, &self.seen, self.chain.now());
            self.ledger.queue.push(change);
        }
    }

    fn advance(&self, mut group: Group, job: &Job) -> Group {
        let now = self.chain.now();
        group.describe(&self.shop.reference, self.shop.payment);
        let gives_credit = !matches!(job, Job::Reread) || self.ledger.fault.is_some();
        for change in &self.ledger.queue {
            // The cursor must not be stored without the transfers that it has passed.
            if gives_credit || !matches!(change, Change::Scanned { .. }) {
                group.apply(change, &self.seen, now);
            }
        }
        if gives_credit {
            group.credit(&self.seen, now);
        }
        if let Job::Decide(decision) = job {
            group.apply(decision, &self.seen, now);
            group.credit(&self.seen, now);
        }
        group
    }

    fn advanced(&self) -> Option<Group> {
        self.group.clone().map(|group| self.advance(group, &Job::Save))
    }

    fn take_own(&mut self, stored: &[Json]) {
        self.ledger.own_read = true;
        let Some(json) = stored.first() else {
            if self.signed.as_ref().is_err_and(|why| why.code == Code::FollowOnly) {
                self.refusal = Some(Code::ResumeUnknown.into());
            }
            return;
        };
        self.ledger.own_found = true;
        // Another tab may store a record after this one has looked for it.
        self.refusal.take_if(|refusal| refusal.code == Code::ResumeUnknown);
        match Record::read(json).filter(|record| record.id == self.id) {
            Some(record) => match record.terms.check(&self.chain.network, &self.merchants) {
                Ok(()) => self.follow(record),
                Err(refusal) => self.conflict = Some(refusal),
            },
            None => self.conflict = Some(Code::JournalUnreadable.into()),
        }
    }

    fn take_draft(&mut self, draft: &Draft) {
        let Some(group) = draft.group.take() else {
            self.conflict = Some(Code::JournalUnreadable.into());
            return;
        };
        self.ledger.stored = group.records().iter().map(Record::to_json).collect();
        // A poll that went out before this reading knew nothing of these attempts.
        let has_attempts = group.records().iter().any(|record| !record.attempts.is_empty());
        self.watch.poll_now |= has_attempts && !self.ledger.group_read;
        self.ledger.group_read = true;
        self.group = Some(group);
        let queue = std::mem::take(&mut self.ledger.queue);
        for change in queue.into_iter().skip(draft.changes_applied.get()) {
            self.note(change);
        }
    }

    /// A broken journal must not hide what the chain shows.
    fn carry_on_unsaved(&mut self, fault: Notice) {
        self.group = self.advanced();
        self.ledger.fault = Some(fault);
        // Every poll brings these anew.
        self.ledger.queue.retain(|c| !matches!(c, Change::Canonical(..) | Change::Scanned { .. }));
    }
}

impl Flow {
    pub(super) fn reread(self: &Rc<Self>) {
        let sync = self.sync(Job::Reread);
        self.spawn(Box::pin(async {
            sync.await;
        }));
    }

    /// Yields whether the job is committed.
    pub(super) fn sync(self: &Rc<Self>, job: Job) -> Task<bool> {
        let flow = self.clone();
        Box::pin(async move {
            flow.until(|facts| !facts.ledger.in_use).await;
            flow.edit().ledger.in_use = true;
            let _turn = Turn(flow.clone());
            if matches!(job, Job::Save) && flow.forget_old_news() {
                return true;
            }
            let outcome = flow.exchange(job).await;
            let mut facts = flow.edit();
            match outcome {
                Ok(()) => facts.ledger.fault = None,
                Err(name) => facts.carry_on_unsaved(Code::JournalUnavailable.with(&name)),
            }
            facts.ledger.fault.is_none() && facts.conflict.is_none()
        })
    }

    /// True if nothing is left to save.
    fn forget_old_news(&self) -> bool {
        let mut facts = self.edit();
        let is_saved = |group: Group| group.unsaved(&facts.ledger.stored).is_empty();
        let is_old = facts.ledger.group_read && facts.advanced().is_some_and(is_saved);
        if is_old {
            facts.ledger.queue.clear();
        }
        is_old
    }

    async fn exchange(self: &Rc<Self>, job: Job) -> Result<(), String> {
        let id = self.facts().id.clone();
        // Until this tab has seen its record, another may store it under other terms.
        if !id.is_empty() && !self.facts().ledger.own_found {
            let draft = self.transact(Select::Id(id), None).await?;
            self.edit().take_own(&draft.stored.take());
        }
        let terms = self.facts().terms();
        if let Some(terms) = terms {
            let draft = self.transact(Select::Group(group_key(&terms)), Some(job)).await?;
            self.edit().take_draft(&draft);
        }
        Ok(())
    }

    /// With no job, it only reads.
    fn transact(
        self: &Rc<Self>,
        select: Select,
        job: Option<Job>,
    ) -> Task<Result<Rc<Draft>, String>> {
        let (flow, draft) = (self.clone(), Rc::new(Draft::default()));
        let drafting = draft.clone();
        let edit = move |stored: &[Json]| {
            let facts = flow.facts();
            let (Some(job), Some(group), false) = (job, &facts.group, drafting.abandoned.get())
            else {
                drafting.stored.replace(stored.to_vec());
                return Vec::new();
            };
            let group = group.refreshed(stored).map(|group| facts.advance(group, &job));
            let unsaved = group.as_ref().map_or(Vec::new(), |group| group.unsaved(stored));
            drafting.changes_applied.set(facts.ledger.queue.len());
            drafting.group.replace(group);
            unsaved
        };
        let commit = self.host.transact(select, Box::new(edit));
        let commit = within(&*self.host, REQUEST_DEADLINE_MS, commit);
        Box::pin(async move {
            let outcome = commit.await;
            draft.abandoned.set(true);
            outcome.unwrap_or_else(|| Err("TimeoutError".into())).map(|()| draft)
        })
    }
}

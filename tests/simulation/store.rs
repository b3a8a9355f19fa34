//! The browser's storage: atomic transactions, one at a time, which can be slow or fail.

use crate::{faults::Fault, tab::Tab, trace, world::*};
use alloy_primitives::B256;
use std::rc::Rc;
use usdc_refund::{
    flow::Event,
    host::Task,
    journal::{Edit, Record, Select},
    refund::json::Json,
};

#[derive(Default)]
pub struct Journal {
    pub stored: Vec<Json>,
    /// The readable ones among them.
    pub records: Vec<Record>,
    pub writes: u64,
    pub reads_by_id: u64,
    /// Whether anything was ever cleared or damaged.
    pub has_lost_data: bool,
    /// The credits that were stored then. An open tab may remember whose they were.
    pub lost_credits: Vec<B256>,
    busy_until: u64,
}

impl Journal {
    /// The record that holds a token's facts: its own, or the one it adopted.
    pub fn record_for(&self, id: &str) -> Option<&Record> {
        let find = |id: &str| self.records.iter().find(|record| record.id == id);
        let adopted = std::iter::successors(find(id), |record| find(&record.same_as));
        adopted.take(self.records.len()).last()
    }

    pub fn holder_of(&self, key: u64) -> Option<&Record> {
        self.records.iter().find(|record| record.attempts.iter().any(|a| a.key == key))
    }

    fn select(&self, select: &Select) -> Vec<Json> {
        let is_selected = |json: &&Json| match select {
            Select::Id(id) => json.get("id").text() == id,
            Select::Group(key) => json.get("group").text() == key,
        };
        self.stored.iter().filter(is_selected).cloned().collect()
    }

    fn lose(&mut self, is_lost: impl Fn(&Record) -> bool) {
        let lost = self.records.extract_if(.., |record| is_lost(record));
        self.lost_credits.extend(lost.filter_map(|record| Some(record.credit?.id.tx_hash)));
        self.has_lost_data = true;
    }

    fn put(&mut self, json: Json, record: Record) {
        self.stored.retain(|old| old.get("id") != json.get("id"));
        self.records.retain(|old| old.id != record.id);
        let place = self.stored.partition_point(|old| *old.get("id").text() < *record.id);
        self.stored.insert(place, json);
        self.records.push(record);
    }
}

impl World {
    pub fn transact(&self, tab: Rc<Tab>, select: Select, edit: Edit) -> Task<Result<(), String>> {
        let delay = || match () {
            () if self.strikes(Fault::StoreHangs) => 11_000,
            () if self.strikes(Fault::StoreSlow) => self.dice.between(50, 1_500),
            () => self.dice.between(1, 8),
        };
        let (now, mut journal) = (self.clock.now(), self.journal.borrow_mut());
        let read_at = journal.busy_until.max(now) + delay();
        journal.busy_until = read_at + delay();
        let (read, end) = (self.clock.sleep(read_at - now), journal.busy_until - now);
        let (end, writer) = (self.clock.sleep(end), tab.clone());
        let is_group = matches!(select, Select::Group(_));
        let outcome = self.clock.detach(async move {
            let world = &writer.world;
            read.await;
            if !writer.is_running() || world.strikes(Fault::StoreFails) {
                return Err("UnknownError".into());
            }
            let selected = world.journal.borrow().select(&select);
            world.journal.borrow_mut().reads_by_id += u64::from(!is_group);
            let changed = edit(world.garble(Json::List(selected)).items());
            let read = |json| Record::read(json).expect("a record is written that cannot be read");
            let records: Vec<_> = changed.iter().map(read).collect();
            world.check_write(&writer, &changed, &records);
            end.await;
            if !changed.is_empty() {
                if world.strikes(Fault::StoreAborts) {
                    return Err("QuotaExceededError".into());
                }
                world.commit(&writer, changed, records);
            }
            Ok(world.journal.borrow().writes)
        });
        Box::pin(async move {
            outcome.await.map(|writes| {
                if !is_group {
                    tab.own_writes_read.set(writes);
                }
                // A tab that has other terms reads another group.
                if is_group != tab.is_misled.get() {
                    tab.writes_read.set(writes);
                }
            })
        })
    }

    fn commit(&self, tab: &Tab, changed: Vec<Json>, records: Vec<Record>) {
        self.journal.borrow_mut().writes += 1;
        for (json, record) in changed.into_iter().zip(records) {
            trace!(self, "tab {} stores {}", tab.number, describe(&record));
            for attempt in self.new_claims(&record) {
                self.reached.borrow_mut().sends += 1;
                self.sends.borrow_mut().push(Send {
                    key: attempt.key,
                    route: attempt.route,
                    tab: tab.number,
                    token: tab.token.clone(),
                    write: self.journal.borrow().writes,
                    is_handed_over: false,
                    is_held: false,
                    is_waived: false,
                    is_forgotten: false,
                });
            }
            self.journal.borrow_mut().put(json, record);
        }
        if !self.garbles.get() {
            self.check_credits();
        }
        if self.strikes(Fault::CrashInWrite) {
            return tab.crash();
        }
        // As in the browser, the writer hears its own announcement.
        for listener in self.open_tabs() {
            if !self.strikes(Fault::MissedBroadcast) {
                listener.tell_after(self.dice.between(1, 30), Event::JournalChanged);
            }
        }
    }

    pub fn clear_storage(&self) {
        let journal = &mut *self.journal.borrow_mut();
        journal.lose(|_| true);
        journal.stored.clear();
        self.sends.borrow_mut().iter_mut().for_each(|send| send.is_forgotten = true);
    }

    /// Makes the first record look like a later release's.
    pub fn damage_record(&self) {
        let journal = &mut *self.journal.borrow_mut();
        let Some(Json::Object(fields)) = journal.stored.first_mut() else { return };
        fields[0] = ("version".into(), 2.into());
        let id = journal.stored[0].get("id").text().to_owned();
        journal.lose(|record| record.id == id);
        for send in self.sends.borrow_mut().iter_mut() {
            send.is_forgotten |= journal.holder_of(send.key).is_none();
        }
    }
}

fn describe(record: &Record) -> String {
    let short = |text: &str| text.chars().take(6).collect::<String>();
    let mut text = format!("{} cursor {}", short(&record.id), record.cursor);
    for attempt in &record.attempts {
        let hash = attempt.tx_hash.map_or(String::new(), |hash| format!(" {hash:#}"));
        text +=
            &format!(" [{:?} from {} {:?}{hash}]", attempt.route, attempt.anchor, attempt.outcome);
    }
    for (label, transfers) in [("credit", record.credit.as_slice()), ("stray", &record.strays)] {
        transfers.iter().for_each(|t| text += &format!(" {label} {:#}@{}", t.id.tx_hash, t.block));
    }
    record.different.iter().for_each(|id| text += &format!(" not {}", short(id)));
    record.verified.iter().for_each(|hash| text += &format!(" verified {hash:#}"));
    if !record.same_as.is_empty() {
        text += &format!(" same as {}", short(&record.same_as));
    }
    text + if record.settled { " settled" } else { "" }
}

//! Did every refund that is owed go out, exactly once? See `docs/audit.md`.

mod evidence;
pub mod file;
mod gather;
mod matching;
mod pairs;
pub mod report;
mod verdict;

use crate::{
    books::{Pace, Reader},
    host::Task,
    refund::merchants::Merchants,
};
use evidence::{Evidence, Search};
use file::{FileProblem, Precision, TimeRules};
use futures_lite::future;
use gather::Gatherer;
use report::{AuditFindings, AuditPhase, AuditProgress, AuditSummary, ScannedPeriod};
use verdict::Judge;

pub struct Audit {
    pub reader: Reader,
    pub merchants: Merchants,
    pub time_rules: TimeRules,
    pub on_progress: Box<dyn Fn(AuditProgress)>,
}

impl Audit {
    /// Once `stop` ends, no more is asked of the nodes, and the rows are judged on what is known.
    pub async fn run(&self, file: &str, stop: Task<()>) -> Result<AuditFindings, Vec<FileProblem>> {
        let Self { reader, merchants, on_progress, .. } = self;
        let pace = &Pace::new(reader.host.clone());
        on_progress(AuditPhase::Reading.into());
        let list = file::read(file, &self.time_rules, pace).await?;

        let mut evidence = Evidence::for_rows(list.rows.len());
        let mut gatherer = Gatherer { reader, pace, on_progress, evidence: &mut evidence };
        let stopped = async {
            stop.await;
            None
        };
        let ending = future::or(stopped, async { Some(gatherer.gather(&list.rows).await) }).await;

        on_progress(AuditPhase::Matching.into());
        let judge = Judge { evidence: &evidence, merchants, now: reader.host.now_ms() / 1000 };
        let rows = judge.judge(&list.rows, pace).await;
        pace.breathe().await;
        let oldest =
            evidence.reach[Search::First as usize].values().min_by_key(|reach| reach.block);
        let without_zone = list.rows.iter().filter(|row| row.since.precision == Precision::NoZone);
        Ok(AuditFindings {
            summary: AuditSummary::of(&rows),
            rows,
            scanned: oldest.zip(evidence.head).map(|(oldest, head)| ScannedPeriod {
                from_block: oldest.block,
                to_block: head.number,
                from_time: oldest.time,
                to_time: head.time,
            }),
            stopped: ending.is_none(),
            problem: ending.and_then(Result::err).map(Into::into),
            rows_without_zone: without_zone.count() as u32,
            ignored_rows: list.ignored_rows,
            network_label: reader.chain.network.label,
            explorer_url: reader.chain.network.explorer_url.clone(),
        })
    }
}

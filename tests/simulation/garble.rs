//! Feeds the flow damaged data from every side: API, nodes, wallet, shop, `hello` and journal.
//! It must not panic, spin, break the state's type, or write a record that it cannot read.

use crate::{merchant, world::World};
use std::rc::Rc;
use usdc_refund::{host::Task, refund::json::Json};

impl World {
    pub fn garble(&self, mut json: Json) -> Json {
        if self.garbles.get() && self.dice.chance(12) {
            self.damage(&mut json);
        }
        json
    }

    pub fn garble_answer(
        self: &Rc<Self>,
        answer: Task<Result<Json, Json>>,
    ) -> Task<Result<Json, Json>> {
        let world = self.clone();
        Box::pin(async move {
            answer.await.map(|value| world.garble(value)).map_err(|error| world.garble(error))
        })
    }

    /// Replaces one value, most often a leaf.
    fn damage(&self, json: &mut Json) {
        let child = |count: usize| self.dice.below(count as u64) as usize;
        match json {
            _ if self.dice.chance(6) => *json = self.odd_value(json),
            Json::List(items) if !items.is_empty() => {
                let index = child(items.len());
                self.damage(&mut items[index]);
            }
            Json::Object(fields) if !fields.is_empty() => {
                let index = child(fields.len());
                self.damage(&mut fields[index].1);
            }
            _ => *json = self.odd_value(json),
        }
    }

    fn odd_value(&self, was: &Json) -> Json {
        let largest = ((1u64 << 53) - 1) as f64;
        match self.dice.below(6) {
            0 => self.dice.pick(&[Json::Null, Json::list(), Json::object(), true.into()]),
            1 | 2 => Json::Number(self.dice.pick(&[0.0, 1.0, -1.0, 0.5, f64::NAN, largest, 1e300])),
            3 => self.dice.pick(&["", "0x", "0x0", "é€\u{202e}", "0xffffffffffffffffff"]).into(),
            4 => Json::List(vec![was.clone(), was.clone()]),
            _ => match was.integer() {
                Some(number) => (number ^ (1 << self.dice.below(24))).into(),
                None => was.text().replacen('0', self.dice.pick(&["f", "é", ""]), 3).into(),
            },
        }
    }
}

#[test]
fn garbled_data_causes_no_panic_and_no_hang() {
    crate::for_each_seed("garbled", 0..1_000, |world| {
        world.garbles.set(true);
        merchant::work(world);
    });
}

//! Every decoder of outside data, fed arbitrary values and damaged samples. None may panic or hang.
//! Those that are private to the flow get the same in `tests/simulation/garble.rs`.

use crate::{payments, samples::*};
use proptest::{collection::vec, prelude::*, sample::Index};
use usdc_refund::{
    journal::{Group, Record},
    refund::{
        amount::Amount,
        api::{self, Verdict},
        json::Json,
        payment::check_payment,
        receipt::{Block, Receipt},
        terms::SignedTerms,
        text,
        token::RefundToken,
    },
};

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![".{0,80}", "(0x)?[0-9a-fé]{0,130}", "0x[0f]{40}", "0x[0f]{64}", "[0-9.]{0,25}"]
}

fn any_json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::Bool),
        proptest::num::f64::ANY.prop_map(Json::Number),
        (0..64u32).prop_map(|bits| Json::from((1u64 << bits) - 1)),
        any_text().prop_map(Json::Text),
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        let field =
            ("raw|error|code|logs|status|topics|version".prop_map(String::from), inner.clone());
        prop_oneof![vec(inner, 0..4).prop_map(Json::List), vec(field, 0..4).prop_map(Json::Object)]
    })
}

fn replace(json: &mut Json, path: &[Index], value: Json) {
    match (json, path) {
        (Json::List(items), [step, rest @ ..]) if !items.is_empty() => {
            replace(step.get_mut(items), rest, value);
        }
        (Json::Object(fields), [step, rest @ ..]) if !fields.is_empty() => {
            replace(&mut step.get_mut(fields).1, rest, value);
        }
        (json, _) => *json = value,
    }
}

fn decode(json: &Json) {
    let (network, terms) = (base(), terms());
    if let Ok(signed) = SignedTerms::from_resolve(json, &network, &Default::default()) {
        assert_eq!(Amount::from_decimal(json.get("amount").text()), Some(signed.terms().amount));
    }
    if let Verdict::Refunded { .. } = Verdict::read(200, json, &terms, &TX) {
        assert!(json.get("refund_tx_hash").hash() == Some(TX) || !json.get("raw").is_null());
    }
    assert!(api::retry_after_ms(json) <= 3_600_000);
    let _ = (Block::read(json), check_payment(json, &network, &terms), terms.is_direct_call(json));
    let seen = Receipt::read(json, &network.usdc).map_or(vec![], |receipt| receipt.transfers);
    assert!(seen.iter().all(|transfer| transfer.amount.0 > 0 && !transfer.block_hash.is_zero()));
    if let Some(record) = Record::read(json) {
        assert_eq!(record.attempts.len(), json.get("attempts").items().len());
        let mut group = Group::new(record);
        group.credit(&seen, 0);
        let _ = (group.own().standing(), group.permits_attempt(&seen));
        assert!(Record::read(&group.own().to_json()).is_some());
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn arbitrary_values(json in any_json()) {
        decode(&json);
    }

    #[test]
    fn damaged_samples(damage in vec((vec(any::<Index>(), 1..5), any_json()), 1..3), record: Index) {
        let record = record.get(&stored_records()).clone();
        for sample in [resolve_answer(), verify_answer(), payments::all_three(), record] {
            let mut json = sample.into();
            damage.iter().for_each(|(path, value)| replace(&mut json, path, value.clone()));
            decode(&json);
        }
    }

    #[test]
    fn arbitrary_text(any in any_text()) {
        let _ = (RefundToken::new(&any), Amount::from_decimal(&any), text::find_hash(&any));
        let _ = (text::host_of(&any), text::mentions(&any, "rate"));
        prop_assert_eq!(text::address(&any), any.parse().ok().filter(|_| any.starts_with("0x")));
        let tidy = text::tidy(&any, 20);
        prop_assert!(tidy.chars().count() <= 20 && !tidy.chars().any(char::is_control));
    }
}

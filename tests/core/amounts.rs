//! Amounts, and the calldata and Safe file that carry them.

use crate::samples::*;
use alloy_primitives::{Address, U256, hex, keccak256};
use alloy_sol_types::{SolCall, sol};
use proptest::prelude::*;
use serde_json::{Value, json};
use usdc_refund::refund::{amount::Amount, erc20, safe_file::safe_file, terms::SignedTerms};

const LIMIT: u64 = 1_000_000_000_000_000_000;

sol! {
    function transfer(address to, uint256 amount);
    function balanceOf(address account);
    function isBlacklisted(address account);
    function paused();
}

#[test]
fn amounts_are_shown_with_two_decimals_or_as_many_as_they_need() {
    for (units, shown) in [
        (1, "0.000001"),
        (10_000, "0.01"),
        (1_000_000, "1.00"),
        (2_500_000, "2.50"),
        (2_505_000, "2.505"),
        (LIMIT - 1, "999999999999.999999"),
    ] {
        assert_eq!(Amount(units).decimal(), shown);
    }
}

#[test]
fn what_is_not_plainly_an_amount_is_refused() {
    let huge = "9".repeat(30);
    for text in ["", ".5", "1.", "1.0000001", "1.2.3", "-1", "+1", "1e6", "1,50", " 1", "٣", &huge]
    {
        assert_eq!(Amount::from_decimal(text), None, "{text}");
    }
    for text in ["", "1.0", "-1", "0x10", "1000000000000000000", &huge] {
        assert_eq!(Amount::from_units(text), None, "{text}");
    }
}

#[test]
fn selectors_equal_alloys() {
    assert_eq!(erc20::BALANCE_OF.to_be_bytes(), balanceOfCall::SELECTOR);
    assert_eq!(erc20::IS_BLACKLISTED.to_be_bytes(), isBlacklistedCall::SELECTOR);
    assert_eq!(erc20::PAUSED.to_be_bytes(), pausedCall::SELECTOR);
}

/// The general form of what Safe's Transaction Builder hashes, which the product has as a template.
fn safe_serialization(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(safe_serialization).collect::<Vec<_>>().join(","))
        }
        Value::Object(fields) => {
            let mut keys: Vec<_> = fields.keys().collect();
            keys.sort();
            let values: String =
                keys.iter().map(|k| safe_serialization(&fields[*k]) + ",").collect();
            format!("{{{}{values}}}", json!(keys))
        }
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_amount_survives_both_spellings(units in 0..LIMIT, shift in 0..60u32) {
        let amount = Amount(units >> shift);
        prop_assert_eq!(Amount::from_decimal(&amount.decimal()), Some(amount));
        prop_assert_eq!(Amount::from_units(&amount.units()), Some(amount));
        prop_assert_eq!(amount.units(), amount.0.to_string());
    }

    #[test]
    fn calldata_equals_alloys(to: [u8; 20], units: u64) {
        let call = transferCall { to: Address::from(to), amount: U256::from(units) };
        let ours = erc20::transfer_calldata(&call.to, Amount(units));
        prop_assert_eq!(ours, hex::encode_prefixed(call.abi_encode()));
    }

    #[test]
    fn a_safe_file_holds_the_calldata_under_a_true_checksum(units in 1..LIMIT, at in 0..1u64 << 45) {
        let answer = with(resolve_answer(), "amount", Amount(units).decimal());
        let answer = with(answer, "amount_units", units.to_string());
        let signed = SignedTerms::from_resolve(&answer.into(), &base(), &Default::default()).unwrap();
        let mut file: Value = serde_json::from_str(&safe_file(&signed, at)).unwrap();

        let data = transferCall { to: PAYER, amount: U256::from(units) }.abi_encode();
        let (to, data) = (base().usdc.to_string(), hex::encode_prefixed(data));
        prop_assert_eq!(&file["transactions"], &json!([{ "to": to, "value": "0", "data": data }]));
        prop_assert_eq!((&file["chainId"], &file["createdAt"]), (&json!("8453"), &json!(at)));
        let checksum = file["meta"].as_object_mut().unwrap().remove("checksum").unwrap();
        file["meta"]["name"] = Value::Null;
        prop_assert_eq!(checksum, json!(keccak256(safe_serialization(&file)).to_string()));
    }
}

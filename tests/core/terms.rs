//! Which tokens and terms are refused, and why.

use crate::samples::*;
use alloy_primitives::Address;
use serde_json::{Value, json};
use usdc_refund::refund::{
    merchants::Merchants,
    notice::{Code, Notice},
    terms::SignedTerms,
    text,
    token::{MAX_TOKEN_CHARS, RefundToken},
};

fn resolve(answer: Value, merchants: &[Address]) -> Result<SignedTerms, Notice> {
    SignedTerms::from_resolve(&answer.into(), &base(), &Merchants(merchants.to_vec()))
}

#[test]
fn good_terms_are_read_exactly() {
    let signed = resolve(resolve_answer(), &[STRANGER, MERCHANT]).unwrap();
    assert_eq!((*signed.terms(), signed.expires_at), (terms(), 1_800_000_900));
}

#[test]
fn a_missing_or_malformed_field_is_named() {
    for field in resolve_answer().as_object().unwrap().keys() {
        for bad in [Value::Null, json!("0xzz"), json!([]), json!(-1), json!(1.5)] {
            let refusal = resolve(with(resolve_answer(), field, bad), &[]).unwrap_err();
            assert_eq!(refusal, Code::TermsField.with(field));
        }
    }
}

#[test]
fn each_bad_term_has_its_own_refusal() {
    let changed = |field, value: String| with(resolve_answer(), field, value);
    for (answer, code) in [
        (changed("chain_id", "84532".into()), Code::TermsChain),
        (changed("token", STRANGER.to_string()), Code::TermsToken),
        (changed("amount", "2.500001".into()), Code::TermsAmountsDisagree),
        (with(changed("amount", "0".into()), "amount_units", "0"), Code::TermsAmountZero),
        (changed("payer", Address::ZERO.to_string()), Code::PayerIsZero),
        (changed("payer", MERCHANT.to_string()), Code::PayerIsMerchant),
        (changed("payer", base().usdc.to_string()), Code::PayerIsToken),
    ] {
        assert_eq!(resolve(answer, &[]).unwrap_err().code, code);
    }
    let refusal = resolve(resolve_answer(), &[STRANGER]).unwrap_err();
    assert_eq!(refusal, Code::MerchantNotAllowed.with(&MERCHANT.to_string()));
}

#[test]
fn each_bad_token_has_its_own_refusal() {
    let longest = format!("{:x<MAX_TOKEN_CHARS$}", "p2refund1.");
    assert!(RefundToken::new(&longest).is_ok());
    for (token, code) in [
        (" \n", Code::TokenEmpty),
        (&(longest + "x"), Code::TokenTooLong),
        ("p2s2.abc", Code::TokenIsCapability),
        ("p2f1.abc", Code::TokenWrongKind),
        ("p2refund1.a%2", Code::TokenBadEncoding),
        ("p2refund1.a b", Code::TokenBadEncoding),
        ("p2refund1.é", Code::TokenBadEncoding),
    ] {
        assert_eq!(RefundToken::new(token).err(), Some(code));
    }
}

#[test]
fn a_refunds_id_is_half_the_hash_of_its_trimmed_token() {
    let hash = alloy_primitives::keccak256("p2refund1.abc").to_string();
    assert_eq!(RefundToken::new(" p2refund1.abc\n").unwrap().refund_id(), hash[..34]);
}

#[test]
fn a_hash_is_found_as_people_paste_it() {
    let hash = alloy_primitives::keccak256("a");
    let digits = &hash.to_string()[2..];
    for pasted in [
        format!(" 0x{digits}\n"),
        digits.to_uppercase(),
        format!("https://basescan.org/tx/0x{digits}#eventlog"),
        format!("Hash: 0X{digits}."),
    ] {
        assert_eq!(text::find_hash(&pasted), Some(hash), "{pasted}");
    }
    for pasted in [format!("0x{digits}0"), format!("0x{}", &digits[1..]), PAYER.to_string()] {
        assert_eq!(text::find_hash(&pasted), None, "{pasted}");
    }
}

#[test]
fn only_a_urls_host_is_shown() {
    for rest in ["", "/v2/secret", "?key=secret", "#secret", "?to=/secret"] {
        assert_eq!(text::host_of(&format!("https://nöde.test:8545{rest}")), "nöde.test:8545");
    }
}
